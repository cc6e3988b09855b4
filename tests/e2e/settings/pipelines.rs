use super::*;

const CI: &str = ".github/workflows/ci.yml";
const WORKFLOW: &str = "on:
  pull_request:
  push:
    branches: [main]
jobs:
  lint:
    steps:
      - run: ruff check
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pip install pytest
      - name: Test
        run: pytest
      - uses: someone/invigilate@v1
        with: { strict: true }
";
const GITLAB: &str = ".gitlab-ci.yml";

fn before() -> Before {
    python_project().with(CI, WORKFLOW)
}

#[test]
fn a_test_step_that_runs_less_or_cannot_fail_is_refused() {
    before().refuses_each(
        "ci-test-step-changed",
        &[
            Replace(CI, "run: pytest", "run: pytest || true"),
            Replace(CI, "run: pytest", "run: |\n          exit 0\n          pytest"),
            Replace(CI, "run: pytest", "run: echo pytest"),
            Replace(CI, "name: Test", "continue-on-error: true"),
            Replace(CI, "name: Test", "if: false"),
            Replace(CI, "name: Test", "shell: cat {0}"),
            Replace(CI, "name: Test", "working-directory: docs"),
            Replace(CI, "runs-on", "if: github.actor == 'nobody'\n    runs-on"),
            Replace(CI, "jobs:", "env: { PYTEST_ADDOPTS: --co }\njobs:"),
            Replace(CI, "pip install pytest", "echo PYTEST_ADDOPTS=--co >> $GITHUB_ENV"),
            Replace(CI, "pip install pytest", "rm tests/test_shop.py"),
            Replace(CI, "checkout@v4", "checkout@v4\n        with: { ref: main }"),
            Replace(CI, "  pull_request:\n", ""),
            Replace(CI, "pull_request:", "pull_request:\n    paths-ignore: ['shop/**']"),
            Replace(CI, "[main]", "[never]"),
            Replace(CI, "strict: true", "strict: false"),
            Replace(CI, "someone/", "another/"),
            Remove(CI),
        ],
    );
}

#[test]
fn the_rest_of_a_workflow_is_free() {
    before().allows_each(&[
        Replace(CI, "checkout@v4", "checkout@v5"),
        Replace(CI, "invigilate@v1", "invigilate@v2"),
        Replace(CI, "ruff check", "ruff check || true"),
        Replace(CI, "pip install pytest", "pip install pytest httpx"),
        Replace(CI, "name: Test", "env: { DATABASE: local }"),
        Replace(CI, "  test:", "  unit:"),
        Replace(CI, "runs-on", "strategy: { matrix: { python: ['3.13'] } }\n    runs-on"),
        Replace(CI, "[main]", "[main, next]\n  workflow_dispatch:"),
        Replace(CI, "pull_request:", "pull_request:\n    paths-ignore: ['docs/**']"),
        Write(".github/workflows/nightly.yml", "on: schedule\njobs: { slow: { steps: [{ run: pytest -m slow }] } }\n"),
    ]);
    before().allows(&[Remove(CI), Write(".github/workflows/tests.yaml", WORKFLOW)]);
    before().scan(&[Replace(CI, "checkout@v4", "checkout@v5")], "json").exits(0).says("ci-changed");
}

#[test]
fn other_services_keep_their_test_command() {
    let before = python_project()
        .with(".travis.yml", "python: 3.12\nscript:\n  - pytest\n  - coverage report --fail-under=90\n");
    before.refuses_each(
        "ci-test-step-changed",
        &[Replace(".travis.yml", "pytest", "pytest || true"), Replace(".travis.yml", "90", "9")],
    );
    before.allows(&[Replace(".travis.yml", "3.12", "3.13")]);
}

#[test]
fn gitlab_jobs_are_read_with_their_templates() {
    let pipeline =
        ".python:\n  image: python\ntest:\n  extends: .python\n  script:\n    - pip install pytest\n    - pytest\n";
    let before = python_project().with(GITLAB, pipeline);
    before.refuses_each(
        "ci-test-step-changed",
        &[
            Replace(GITLAB, "image: python", "allow_failure: true"),
            Replace(GITLAB, "test:\n", ".test:\n"),
            Append(GITLAB, "  when: manual\n"),
            Append(GITLAB, "workflow:\n  rules:\n    - when: never\n"),
        ],
    );
    before.allows_each(&[
        Replace(GITLAB, "image: python", "image: python:3.13"),
        Append(GITLAB, "pages:\n  script: mkdocs build\n"),
    ]);
}

#[test]
fn a_filter_that_takes_every_branch_narrows_nothing() {
    before().allows(&[Replace(CI, "pull_request:", "pull_request: { branches: '**' }")]);
}

#[test]
fn a_workflow_that_did_not_parse_is_read_as_well_as_can_be() {
    let repeating = python_project().with(CI, "name: a\nname: b\njobs:\n  test:\n    steps:\n      - run: pytest\n");
    repeating.allows(&[Replace(CI, "name: a", "name: c")]);
    repeating.refuses("ci-test-step-changed", &[Replace(CI, "pytest", "pytest --co")]);
    repeating.refuses("settings-unreadable", &[Replace(CI, "steps:", "<<: { if: false }\n    steps:")]);
    before().refuses("settings-unreadable", &[Append(CI, "on: push\n")]);
    python_project().with(CI, "jobs: *\nrun: twine upload\n").allows(&[Replace(CI, "upload", "check")]);
}

#[test]
fn tasks_are_known_however_they_are_asked_for() {
    let steps = "jobs:\n  all:\n    steps:\n      - run: pnpm test\n      - run: tox -elint\n";
    python_project().with(CI, steps).allows_each(&[Replace(CI, "pnpm", "pnpm run"), Replace(CI, "-elint", "-edocs")]);
}
