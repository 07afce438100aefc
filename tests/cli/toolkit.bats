# What holds for the source tree as a whole, and for every tool.

setup() {
  load lib
  cd "$ROOT" || return
  mapfile -t tools < <(ls tools)
}

# Prints each include below a tree that points the wrong way.
backward_includes() {
  grep -rHo '^#include "[a-z]*/[a-z]*/' "$1/common" "$1/tools" | sed "s|^$1/||" | awk -F '[/"]' '
    BEGIN { for (n = split("base io time process document packet http sketch report cli expr rules xdp", part, " "); n; n--) rank[part[n]] = n }
    { from = $1 == "common" ? rank[$2] : 99; area = $(NF - 2); name = $(NF - 1) }
    area == "common" ? !rank[name] || rank[name] > from : area != $1 || name != $2'
}

@test "includes point one way" {
  [ "$(backward_includes "$ROOT")" = "" ]
  cd "$BATS_TEST_TMPDIR"
  mkdir -p tree/common/io tree/tools/a
  printf '#include "%s/x.h"\n' common/base common/cli tools/a >tree/common/io/x.h
  printf '#include "%s/x.h"\n' common/xdp tools/a tools/b >tree/tools/a/x.h
  [ "$(backward_includes tree | wc -l)" -eq 3 ]
}

# Fails, naming the folders, if some below TREE/tools include each other. Only main.cpp is above all.
folders_have_an_order() {
  (cd "$1" && grep -rHo '^#include "tools/[^"]*' tools) | grep -v '^tools/[a-z]*/main.cpp:' |
    sed -E 's|/[^/]*:#include "(.*)/[^/]*$| \1|' | tsort >/dev/null
}

@test "no folders of a tool include each other" {
  folders_have_an_order "$ROOT"
  cd "$BATS_TEST_TMPDIR"
  mkdir -p tools/a/{b,c}
  echo '#include "tools/a/b/x.h"' | tee tools/a/{main.cpp,b/y.h} >tools/a/x.h
  echo '#include "tools/a/c/x.h"' >tools/a/b/x.h
  folders_have_an_order .
  echo '#include "tools/a/x.h"' >tools/a/c/x.h
  run -1 folders_have_an_order .
}

@test "the completions and the manual's options are those that the tools declare" {
  scripts/generate-docs --check
}

@test "every page that the manual refers to is there" {
  local page
  for page in $(cat man/*.scd | grep -oE "\*(edgeutils|$(IFS='|' && echo "${tools[*]}"))[a-z.-]*\*\([157]\)" | tr -d '*)' | tr '(' . | sort -u); do
    ls "man/$page.scd"
  done
}

@test "every tool and subcommand has help that ends with examples" {
  local tool subcommand
  for tool in "${tools[@]}"; do
    for subcommand in '' $("$tool" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]\+\) .*/\1/p'); do
      echo "$tool $subcommand"
      [ "$("$tool" ${subcommand:+"$subcommand"} --help | grep '^[A-Z][a-z]*:$' | tail -n 1)" = Examples: ]
    done
  done
}

@test "every tool refuses an unknown option, and reports a failed write" {
  local tool
  for tool in "${tools[@]}"; do
    run -2 --separate-stderr "$tool" --no-such-option
    [ "${stderr_lines[0]}" = "$tool: error: unknown option '--no-such-option'" ]
    run -2 sh -c "$tool --version >/dev/full"
    contains "$output" "No space left on device"
  done
}

@test "an option that takes one value says so when a second replaces it" {
  run -0 --separate-stderr cmsketch top -f 1 -k 5 -k 5 --fields 2 <<<'a b'
  [ "$output" = $'1\tb' ]
  [ "${stderr_lines[0]}" = "cmsketch: --fields: warning: '2' replaces '1'" ]
  [ "${#stderr_lines[@]}" -eq 2 ]
  run -0 --separate-stderr rulecheck --require a --require b <<<'{"a": 1, "b": 2}'
  lacks "$stderr" replaces
}

@test "bash, zsh and fish complete subcommands, options and their values" {
  in_bash() {
    bash -c 'source completions/bash/xdpgen; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _xdpgen; echo "${COMPREPLY[*]}"' - "$@"
  }
  [ "$(in_bash xdpgen un)" = unload ]
  [ "$(in_bash xdpgen emit flowspec --syntax e)" = exabgp ]
  contains "$(fish --no-config -c 'source completions/fish/xdpgen.fish; complete -C "xdpgen load --dry"')" --dry-run
  local tool
  for tool in "${tools[@]}"; do
    zsh -n "completions/zsh/_$tool"
    fish --no-config -n "completions/fish/$tool.fish"
  done
}
