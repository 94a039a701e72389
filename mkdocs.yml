site_name: ugm
strict: true
hooks: [docs/hooks.py]
exclude_docs: "*.py\n__pycache__/"
watch: [README.md, CHANGELOG.md, python, ugm]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  navigation_depth: 2
extra_css: [tables.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python, .]
          options:
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            docstring_section_style: list
            filters: ["!^_", "^__call__$"]
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - install.md
  - Tutorials:
      - Vision costs: tutorials/vision-costs.md
      - Molecules: tutorials/molecules.md
      - Networks: tutorials/networks.md
      - Point sets: tutorials/point-sets.md
      - A lab's landmarks: tutorials/landmarks.md
  - Solving:
      - solver.md
      - alternatives.md
      - edit-distance.md
      - subgraphs.md
      - collections.md
      - molecules.md
      - networks.md
      - points.md
      - several-graphs.md
      - command-line.md
      - files.md
      - proofs.md
      - cluster.md
      - other-libraries.md
  - Pictures:
      - landmarks.md
      - videos.md
      - matcher.md
      - lab-files.md
  - Reference:
      - reference/problems.md
      - reference/graphs.md
      - reference/points.md
      - reference/matcher.md
      - reference/data.md
      - reference/commands.md
  - How it works:
      - how-it-works.md
      - message-passing.md
      - two-sided.md
      - qap.md
      - searches.md
      - model.md
      - code.md
      - adding-an-engine.md
      - glossary.md
      - references.md
  - benchmarks.md
  - changelog.md
