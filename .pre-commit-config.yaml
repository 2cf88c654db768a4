# The linters of .ci/run, from the active environment: pip install -e ".[train,test,lint]"
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi]
      - id: lint-imports
        name: import layers
        entry: lint-imports
        language: system
        types: [python]
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^(trigcore|export|native)/.*\.pyi?$
        pass_filenames: false
      - id: mypy-calibre
        name: mypy, Calibre plugin
        entry: mypy --config-file integrations/calibre/mypy.ini
        language: system
        files: ^integrations/calibre/.*\.py$
        pass_filenames: false
