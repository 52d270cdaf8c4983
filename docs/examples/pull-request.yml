# Save as .github/workflows/knowledge.yml, and set the variable STUDIO_URL to where you keep Knowledge Studio.
name: Knowledge

on: pull_request

permissions:
  contents: read

jobs:
  lessons:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The checks read history.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "git+$STUDIO_URL"
        env:
          STUDIO_URL: ${{ vars.STUDIO_URL }}
      - run: knowledge-studio review --since "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - run: knowledge-studio review --since "$BASE" --format github
