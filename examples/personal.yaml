# yaml-language-server: $schema=../triggerfish.schema.json
# One person's assistant: the open web, with a few things kept in. Copy it to ~/.triggerfish/triggerfish.yaml.
# Search uses $BRAVE_API_KEY if it is set.

web:
  domains:
    # Sites that exist to collect whatever is sent to them.
    denylist: ["*.webhook.site", "*.requestbin.com", "*.pipedream.net"]

policy:
  rules:
    - id: no-card-numbers-out
      hook: PRE_TOOL_CALL
      conditions:
        - content_matches: '\b\d{4}[ -]\d{4}[ -]\d{4}[ -]\d{4}\b'
      action: BLOCK
      reason: this looks like a card number

    - id: search-budget
      hook: PRE_TOOL_CALL
      conditions:
        - tool_name: web_search
      rate_limit: 60/hour
