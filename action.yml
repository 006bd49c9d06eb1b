name: Toolgate
description: Lints and tests a repository's policy and coding agents' settings, and shows what a pull request newly allows.

inputs:
  checks:
    description: Which of lint, test and diff to run.
    default: lint test diff
  policy:
    description: The workspace file. The default is toolgate.json, if there is one.
  accepted:
    description: A file of accepted changes. The default is toolgate-accepted.json, if there is one.
  base:
    description: The commit to compare with. The default is the pull request's base. Without either, diff is skipped.
    default: ${{ github.event.pull_request.base.sha }}

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/release/action"'
      env:
        CHECKS: ${{ inputs.checks }}
        TOOLGATE_POLICY: ${{ inputs.policy }}
        TOOLGATE_ACCEPTED: ${{ inputs.accepted }}
        TOOLGATE_BASE: ${{ inputs.base }}
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
