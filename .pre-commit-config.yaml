# The fast linters of ci/lint, which has their options. `ci/bootstrap --test` installs them in their pinned versions.
# A hook runs when a file of its kind is committed, and judges all the tracked ones. `ci/lint --fix` formats.
# mypy and clang-tidy are left to ci/test.
repos:
  - repo: local
    hooks:
      - &linter
        id: layers
        name: layers
        entry: ci/lint layers
        types: [c++]
        language: system
        pass_filenames: false
      - <<: *linter
        id: clang-format
        name: clang-format
        entry: ci/lint clang-format
        types: [file]
        files: \.(c|cpp|h|js)$|^\.clang-format$
      - <<: *linter
        id: shellcheck
        name: shellcheck
        entry: ci/lint shellcheck
        types: [shell]
      - <<: *linter
        id: ruff
        name: ruff
        entry: ci/lint ruff
        types: [file]
        files: \.py$|^ruff\.toml$
      - <<: *linter
        id: gersemi
        name: gersemi
        entry: ci/lint gersemi
        types: [file]
        files: (CMakeLists\.txt|\.cmake|^\.gersemirc)$
