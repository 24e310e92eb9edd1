# yaml-language-server: $schema=../triggerfish.schema.json
# An unattended agent that reads documentation and nothing else. Search uses $BRAVE_API_KEY.

web:
  fetch:
    # Only URLs met in search results or pages, so that the model cannot write data into one.
    known_urls_only: true
    respect_robots: true
    rate_limit: 2
  domains:
    allowlist: [developer.mozilla.org, nodejs.org, "*.python.org"]

policy:
  default_action: BLOCK
  rules:
    - id: short-searches
      hook: PRE_TOOL_CALL
      conditions:
        - { field: parameter.query, operator: matches, value: '^.{1,120}$' }
      action: ALLOW
      rate_limit: 30/hour

    - id: read-over-https
      hook: PRE_TOOL_CALL
      conditions:
        - url: "https://*"
        - parameter.mode: readability
      action: ALLOW
      rate_limit: 200/hour
