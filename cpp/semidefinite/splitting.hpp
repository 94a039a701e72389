// Douglas-Rachford steps in floats on the doubly non-negative relaxation. No bound rests on them.
// docs/qap.md has the letters.
#pragma once

#include "semidefinite/dual_bound.hpp"

namespace ugm::semidefinite {

// Where the steps have got to. Subproblems share it until they take steps of their own.
struct Iterate {
  Buffer<float> t;           // T's lower triangle
  Matrix factor, leading;    // G, and the largest eigenvectors of R
  std::vector<float> scale;  // each row's variable is multiplied by this
  float penalty, damping;
  int age;  // steps since the last rescaling, or since a variable was taken

  std::size_t bytes() const { return sizeof(float) * (t.size() + factor.size() + leading.size()); }
};

class Splitting {
 public:
  // Starts from nothing.
  Splitting(const Remainder& rest, const Algebra& algebra);
  // Goes on from an iterate of this remainder, or from one of `before`, a larger one.
  Splitting(const Remainder& rest, const Algebra& algebra, const Iterate& from,
            const Remainder& before);

  // Returns false once the floats have gone astray. Then nothing else is of use.
  bool step();
  // Chooses the scales and the penalty anew, to suit the solution so far.
  void rescale();

  // These hold after a step.
  Dual dual() const;
  std::vector<float> marginals() const;   // how far each free variable is taken
  std::vector<float> curvatures() const;  // the diagonal of G G', in the costs' units
  Iterate iterate() const;
  int age() const { return age_; }

 private:
  int rows() const { return static_cast<int>(scale_.size()); }
  View factor() const { return blocks_.part(0, rank_); }
  View leading() const { return blocks_.part(rank_, leads_); }
  View normals() const { return blocks_.part(rank_ + leads_, blocks_.columns - rank_ - leads_); }

  void lay_out(const Remainder& rest, View factor, View leading);
  void write_costs();
  void project(View vectors) const;
  void write_slack(View t_normals);
  void write_slack();
  Matrix follow_leading(View t_leading);
  void move_marginals();
  bool follow_negative_part(View t_factor, View excess);
  void carry_over(const std::vector<int>& free);
  void settle_in();

  const Remainder& rest_;
  const Algebra& algebra_;
  Matrix t_, slack_, costs_;
  Matrix
      blocks_;  // side by side: G, the leading vectors, and an orthonormal basis Q of the equations
  Matrix to_normals_, mu_;  // from the equations to Q, and Q's multipliers
  int rank_ = 0, leads_ = 0, age_ = 0;
  std::vector<float> scale_;
  float penalty_ = 1, damping_ = 1;
};

}  // namespace ugm::semidefinite
