---
name: Test

"on":
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # A test installs the first release from the history.
      - name: Run the checks and tests, as root for those on a real node
        run: sudo ./dev test --all

  thorough:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        command: [lint --all, matrix]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # A test installs the first release from the history.
      - run: sudo ./dev ${{ matrix.command }}
