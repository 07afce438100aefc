# The checks of rulesets and of Terraform files.

setup() {
  load lib
  load rulecheck-rules
  cd "$BATS_TEST_TMPDIR" || return
}

# The findings, as "id:line:column ...".
findings() { rulecheck --format json "$@" | jq -r '"\(.id):\(.line):\(.column)"' | xargs; }
finding_ids() { rulecheck --format json "$@" | jq -r .id | xargs; }

@test "every real filter and every real API reply is accepted" {
  need_corpus
  jq -c 'select(.kind == "filter") | {rules: [{action: "log", expression}]}' \
    "$EDGEUTILS_CORPUS/rules/expressions.jsonl" >filters.jsonl
  [ "$(wc -l <filters.jsonl)" -gt 150 ]
  rulecheck filters.jsonl
  rulecheck --no-policy "$EDGEUTILS_CORPUS"/rules/rulesets/*.json
}

@test "every invalid expression is caught at the column of its fault" {
  need_corpus
  local expression marks=()
  while IFS= read -r expression; do
    run -1 rulecheck --strict --format json -e "$expression"
    marks+=("${expression:$(jq -s '.[0].column - 1' <<<"$output"):7}")
  done < <(jq -r .expression "$EDGEUTILS_CORPUS/rules/expressions-invalid.jsonl")
  [ "$(printf '%s|' "${marks[@]}")" = 'ip.addr|http.ur|"%{othe|"%%{oth|(http.r|(http.r|~ "^.*/|ends_wi|[*] == |192.0.2|and cf.|)|' ]
}

@test "a fault in an expression is placed in the file, through its escapes" {
  printf '%s\n' '{"rules": [{"action": "block",' '  "expression": "http.host == \"a\" and http.hots == \"b\""}]}' >waf.json
  run -0 rulecheck waf.json
  [ "${lines[0]}" = "rulecheck: waf.json:2:41: warning: unknown field 'http.hots' [unknown-field]" ]
  [ "${lines[3]}" = "  hint: did you mean 'http.host'?" ]
  run -1 rulecheck --strict waf.json
  printf '%s\n' 'rules:' '- action: block' '  expression: |' '    ssl and' '      ip.src == 5' >waf.yaml
  [ "$(findings waf.yaml)" = expression-syntax:5:17 ]
}

@test "other tools' rules are left alone" {
  echo '{"rules": [{"apiGroups": [""], "verbs": ["get"]}, {"alert": "Down", "expr": "up == 0"}]}' >other.json
  run -0 rulecheck --strict other.json
  [ "$output" = "" ]
}

@test "a rule that blocks everything or nothing is found, and a sound one is not" {
  local expected expression
  while IFS='|' read -r expected expression; do
    echo "$expression"
    rules block "$expression" >waf.json
    [ "$(finding_ids waf.json)" = "$expected" ]
  done <<'END'
blocks-everything|true
blocks-everything|http.host ne "a" or http.host ne "b"
blocks-everything|http.request.uri.path contains "/"
blocks-everything|ip.len >= 0
blocks-everything|ip.src in {0.0.0.0/0 ::/0}
never-matches|http.host eq "a" and (http.host eq "b" or http.host matches "^c")
never-matches|lower(http.user_agent) contains "Bot"
never-matches|tcp.dstport == 80 and ip.proto == "udp"
never-matches|cf.waf.score < 10 and cf.waf.score > 20
never-matches|starts_with(http.host, "ab") and not http.host contains "b"
never-matches|ip.src in {10.0.0.0/8} and ip.src == 192.0.2.1
expression-type|tcp.dstport == 80 and ssl
|tcp.dstport != 80 or tcp.dstport != 443
|cf.waf.score < 10 or cf.waf.score >= 10
|ip.src in {0.0.0.0/0}
|http.host contains "a" and http.host contains "b" and not http.host contains "ab"
|ip.src in $partners and not ip.src in $staff
END
  rules skip 'ip.src == 192.0.2.1' block true >default-deny.json
  rulecheck --strict default-deny.json
}

@test "a shadowed rule is found, unless the earlier rule lets traffic on" {
  rules block 'http.request.uri.path contains "/admin" or ssl' skip 'http.request.uri.path eq "/admin/x" and http.host eq "a"' >waf.json
  run -0 rulecheck waf.json
  contains "$output" "rule 'r2' never runs: rule 'r1' takes all that it matches"
  local change
  for change in '.action = "log"' '.enabled = false' '.ratelimit = {period: 1, requests_per_period: 9}'; do
    jq ".rules[0] |= ($change)" waf.json | rulecheck --strict
  done
}

@test "options that do not fit, repeated ids and Cloudflare's limits" {
  [ "$(rules block ssl | jq '.rules[0].logging = {enabled: true}' | finding_ids)" = action-option ]
  [ "$(rules execute ssl | finding_ids)" = action-option ]
  [ "$(rules log ssl log ssl | jq '.rules[1].id = "r1"' | finding_ids)" = duplicate-rule-id ]
  [ "$(rules blokc ssl | finding_ids)" = unknown-action ]
  [ "$(finding_ids -e "http.host eq \"$(printf '%4082s' '')\"")" = rule-limit ]
  [ "$(finding_ids -e "http.host eq \"$(printf '%4081s' '')\"")" = "" ]
  [ "$(finding_ids -e "$(printf 'http.host ~ "%s" or ' {1..65}) ssl")" = rule-limit ]
}

@test "execute and skip are followed across files" {
  rules execute ssl | jq '.id = "a" | .rules[0].action_parameters.id = "b"' >a.json
  rules block ssl | jq '.id = "b"' >b.json
  rulecheck --strict a.json b.json
  [ "$(finding_ids a.json)" = missing-target ]
  jq '.id = "b" | .rules[0].action_parameters.id = "a"' a.json >loop.json
  run -1 rulecheck a.json loop.json
  contains "$output" "'a' -> 'b' -> 'a'"
  rules skip ssl | jq '.rules[0].action_parameters.rules.b = ["r9"]' >skip.json
  [ "$(finding_ids skip.json b.json)" = missing-target ]

  jq '.rules[0].enabled = false' a.json >off.json
  [ "$(finding_ids off.json b.json)" = disabled-execute ]
  [ "$(finding_ids off.json --previous a.json --silence missing-target)" = first-use ]
  [ "$(finding_ids off.json --previous off.json --silence missing-target)" = "" ]
}

@test "expressions are found in Terraform's source and in its JSON" {
  cat >main.tf <<'END'
# expression = "not ours"
resource "google_iam" "other" { condition { expression = "request.time < 5" } }
resource "cloudflare_ruleset" "waf" {
  rules {
    expression = "http.host eq \"$${a}\" and sssl"
    action_parameters { uri { path { expression = "concat(\"/a\", http.host)" } } }
  }
  rules = [{ expression = "ip.src in {${join(" ", var.ips)}}" }, {
    expression = <<-EOT
      ssl and
      ip.src == 10.0.0.0/8
    EOT
  }]
}
END
  [ "$(findings .)" = "unknown-field:5:46 expression-type:11:17" ]
  jq -n '{terraform_version: "1.9.0", planned_values: {root_module: {child_modules: [{resources: [
    {type: "cloudflare_ruleset", values: {rules: [{expression: "ssl and"}]}}]}]}}}' >plan
  [ "$(finding_ids <plan)" = expression-syntax ]
}

# terraform_ruleset RULES: a .tf file whose ruleset has these rules.
terraform_ruleset() {
  printf 'resource "cloudflare_ruleset" "waf" {\n  phase = "http_request_firewall_custom"\n  %s\n}\n' "$1" >waf.tf
}

# shellcheck disable=SC2016
@test "a ruleset in Terraform gets the whole check, and what is computed is held against nobody" {
  local expected rules
  while IFS='|' read -r expected rules; do
    echo "$rules"
    terraform_ruleset "${rules//;/$'\n'}"
    [ "$(finding_ids waf.tf)" = "$expected" ]
  done <<'END'
blocks-everything|rules = [{ action = "block", expression = "true" }]
blocks-everything|rules {; action = "block"; expression = "true"; enabled = "true"; }
unknown-action|rules = [{ action = "blokc", expression = var.e }]
shadowed-rule|rules = [{ action = "block", expression = "ssl" }, { action = "log", expression = "ssl" }]
syntax|rules = [{ action = "block"
|rules = [{ action = "block", expression = "true", enabled = var.lockdown }]
|rules = [{ action = var.a, expression = "ssl" }, { action = "block", expression = "true" }]
|rules = concat(var.skips, [{ action = "block", expression = "true" }])
|rules = [{ action = "execute", expression = "true", action_parameters = { id = var.id } }]
|rules = [{ action = "skip", expression = "ssl", action_parameters = local.skip }]
END
  terraform_ruleset 'rules = [{ action = "blokc", expression = "ssl" }]'
  run -1 rulecheck waf.tf
  terraform_ruleset 'rules = [{ action = "log", expression = "ssl" }, { action = "block", expression = "ip.src in {${var.a}}" }]'
  run -0 rulecheck --strict waf.tf
  contains "$output" "1 of 2 expressions in Terraform could not be read"
}

@test "traffic runs through Terraform's source, and through a plan of either provider" {
  printf '192.0.2.1 - - [01/Jan/2025:00:00:00 +0000] "GET %s HTTP/1.1" 200 1\n' /admin / >access.log
  terraform_ruleset 'rules = [{ action = "block", expression = var.e }, { action = "block", expression = "http.request.uri.path eq \"/admin\"" }]'
  [ "$(rulecheck waf.tf --traffic access.log --max-blocked 1% --format json | jq -r 'select(.type == null).id' | xargs)" = "untested-rule max-blocked" ]
  local response
  for response in '[{response: [{status_code: 403}], id: null}]' '{response: {status_code: 403}}'; do
    jq -n '{terraform_version: "1.9.0", planned_values: {root_module: {resources: [{type: "cloudflare_ruleset",
      values: {phase: "http_request_firewall_custom", rules: [{action: "block", ratelimit: null, logging: [],
      expression: "http.request.uri.path eq \"/admin\"", action_parameters: '"$response"'}]}}]}}}' >plan.json
    run -0 rulecheck --strict plan.json --traffic access.log
    contains "$output" "2 requests: 1 blocked"
  done
}

@test "what Cloudflare's API refuses is a warning, unless the ruleset is not meant for it" {
  rules block ssl | jq '.phase = "http_ratelimit" |
    .rules[0].ratelimit = {characteristics: ["cf.colo.id", "ip.src"], period: 10, requests_per_period: 5}' >good.json
  rulecheck --strict good.json
  local change
  for change in '.phase = "http_ratelimt"' '.phase = "http_request_firewall_custom"' '.rules[0].ratelimit.period = 7' \
    '.rules[0].ratelimit.characteristics = ["ip.src"]' '.rules[0].expression = "http.response.code eq 403"'; do
    [ "$(jq "$change" good.json | finding_ids)" = cloudflare-api ]
  done
  jq '.rules[0].ratelimit.counting_expression = "http.response.code eq 403"' good.json | rulecheck --strict
  jq 'del(.phase) | .rules[0].ratelimit += {period: 1, characteristics: ["ip.src"]}' good.json | rulecheck --strict
  run -0 rulecheck -e 'http.host matches r"[\w-.]"'
  contains "$output" "warning: Cloudflare refuses this regex: a '-' beside a class"
  [ "$(finding_ids -e 'http.host matches r"\<script"')" = cloudflare-regex ]
  rules block 'http.host matches r"[\w-.]"' | jq '.rules[0].evidence = {}' | rulecheck --strict
}

@test "a literal that no normalised path can hold is a warning" {
  local expected expression
  while IFS='|' read -r expected expression; do
    echo "$expression"
    [ "$(finding_ids -e "${expression//PATH/http.request.uri.path}")" = "$expected" ]
  done <<'END'
unreachable-path|PATH eq "//xmlrpc.php"
unreachable-path|PATH in {"/a" "/%61dmin"}
unreachable-path|lower(PATH) contains "/../"
unreachable-path|PATH wildcard "*/%2e%2e/*"
unreachable-path|starts_with(http.request.uri, "//a?b")
|raw.PATH eq "//xmlrpc.php"
|lower(PATH) contains "%2f"
|PATH contains "/."
|ends_with(PATH, ".env")
|http.request.uri eq "/a?next=https://b"
END
}
