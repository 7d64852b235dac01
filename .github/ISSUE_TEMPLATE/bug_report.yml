name: Bug report
description: A wrong answer, a crash, a hang or a build that fails
labels: [bug]
body:
  - type: markdown
    attributes:
      value: Please report a vulnerability privately, as SECURITY.md describes. Never paste your key file.
  - type: textarea
    id: problem
    attributes:
      label: What happened, and what did you expect?
      description: If another program gives a different answer, name it and its version.
    validations:
      required: true
  - type: textarea
    id: command
    attributes:
      label: The command
      description: Paste the exact command, or a short program, with all that it printed.
      render: shell
    validations:
      required: true
  - type: textarea
    id: input
    attributes:
      label: A small input
      description: Paste or attach the smallest input that shows the problem, or name the files in `build/data` that do.
  - type: textarea
    id: check
    attributes:
      label: The output of `yoke --version` and `yoke check`
      description: >-
        The check takes under a minute. Give it the `--device` options of your command. If yoke does not build, name your
        distribution and compiler instead.
      render: text
    validations:
      required: true
