# yaml-language-server: $schema=../triggerfish.schema.json
# An agent that may read the company's wiki, and after that reaches only the company's own hosts.
# The hosts must have public addresses, since private ones are never fetched. Set $WIKI_TOKEN.

web:
  domains:
    # The first match wins.
    classifications:
      - { pattern: people.corp.example, classification: RESTRICTED }
      - { pattern: wiki.corp.example, classification: CONFIDENTIAL }
      # Less secret than the wiki, but trusted with URLs from a session that has read it.
      - { pattern: "*.corp.example", classification: INTERNAL, clearance: CONFIDENTIAL }
    headers:
      - pattern: wiki.corp.example
        headers:
          Authorization: Bearer env:WIKI_TOKEN

policy:
  rules:
    - id: no-admin-pages
      hook: PRE_TOOL_CALL
      conditions:
        - url: "wiki.corp.example/admin*"
      action: BLOCK

    - id: ask-for-restricted
      hook: PRE_TOOL_CALL
      conditions:
        - classification: RESTRICTED
      action: REQUIRE_APPROVAL
      reason: this host holds personnel files
      timeout: 2m

    - id: code-names-stay-in
      hook: PRE_TOOL_CALL
      conditions:
        - classification: PUBLIC
        - content_matches: '(?i)project[ _-]?falcon'
      action: BLOCK
      reason: code names do not leave the company

    - id: hide-ssn
      hook: POST_TOOL_RESPONSE
      conditions:
        - content_matches: '\b\d{3}-\d{2}-\d{4}\b'
      action: REDACT
      redaction_pattern: "[SSN]"
