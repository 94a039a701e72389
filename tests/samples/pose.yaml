train: .
val: .
kpt_shape: [3, 3]
flip_idx: [0, 2, 1]
names:
  0: ant
kpt_names:
  0: [head, hip, tip]
