- id: toolgate-lint
  name: Toolgate finds no mistake in the policy or the settings
  entry: scripts/check-repository lint
  language: script
  pass_filenames: false
  always_run: true
- id: toolgate-test
  name: The policy's tests pass
  entry: scripts/check-repository test
  language: script
  pass_filenames: false
  always_run: true
- id: toolgate-diff
  name: The commit allows nothing new that is not accepted
  entry: scripts/check-repository diff
  language: script
  pass_filenames: false
  always_run: true
