# yaml-language-server: $schema=../triggerfish.schema.json
# Known sites are read freely. A person is asked once a session about each other site.
web:
  approver:
    url: https://approvals.corp.example/ask
    token: env:APPROVER_TOKEN

policy:
  rules:
    - id: no-admin-pages
      hook: PRE_TOOL_CALL
      conditions: [{ url: "/admin*" }]
      action: BLOCK
      reason: agents stay out of admin pages

    - id: fair-share
      hook: PRE_TOOL_CALL
      conditions: [{ tool_name: "web_*" }]
      rate_limit: 100/hour

    # The known sites are left out of this rule, since an ALLOW for them would skip other rules.
    # Its low priority lets every BLOCK, wherever it stands in the file, decide first.
    - id: unknown-site
      priority: -100
      hook: PRE_TOOL_CALL
      conditions:
        - tool_name: web_fetch
        - { field: domain, operator: not_equals, value: ["*.corp.example", "*.wikipedia.org", developer.mozilla.org] }
      action: REQUIRE_APPROVAL
      remember: session
      reason: this site is not on the list of known ones
