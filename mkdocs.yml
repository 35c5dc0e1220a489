site_name: qverdict
site_description: Is your quantum program right, and if not, which line is wrong?
site_dir: build/manual
strict: true
use_directory_urls: false  # so that it can be read from a folder
exclude_docs: "*.py"
hooks: [tools/mkdocs_hooks.py]
extra_css: [manual.css]
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another site
  navigation_depth: 2

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: index.md
  - Start here:
      - I edit circuits: start-circuits.md
      - I write tests: start-testing.md
      - I learn or teach: start-learning.md
      - I study networks: start-networks.md
  - Judging edits:
      - Compare, record, check: workflow.md
      - The logic view: logic.md
      - The noise view: noise.md
      - Backends and shots: backends.md
      - IonQ: ionq.md
      - Your contract: contract.md
      - Committed settings: settings.md
      - Pull requests: pull-requests.md
      - Python lines: python-lines.md
      - Transpiler passes: passes.md
      - Counts from a past run: counts.md
      - Reports and exit status: reports.md
      - HTML and notebooks: html.md
  - Testing:
      - Assertions: testing.md
      - The pytest plugin: pytest.md
      - Mutation testing: mutate.md
      - Resources and lifetimes: resources.md
  - Learning and teaching:
      - The course: course.md
      - Grading: grading.md
      - Writing exercises: exercise-format.md
      - An AI tutor: tutor.md
      - The lesson: lesson.md
  - Networks:
      - Writing protocols: network.md
      - The engine: network-engine.md
      - Built-in protocols: network-protocols.md
      - Routing: network-routing.md
      - Contention: network-contention.md
      - Pair supplies: network-supplies.md
      - Distributed circuits: network-distributed.md
      - Traces and metrics: network-traces.md
      - Characterizing: network-characterize.md
      - Sweeps and clusters: network-sweep.md
      - Logic bug or noise: network-regression.md
  - Languages:
      - OpenQASM: openqasm.md
      - Qiskit: qiskit.md
      - Cirq: cirq.md
      - Q#: qsharp.md
  - Reference:
      - Commands: commands.md
      - Python: python.md
      - Stored formats: formats.md
      - Snapshots: snapshots.md
      - Limits: limits.md
  - Evidence:
      - Speed and reach: benchmarks.md
      - Mutants: mutants.md
      - Other tools: comparison.md
