# examples/lab, whole and interrupted.

# shellcheck source=lib.bash
source "$BATS_TEST_DIRNAME/lib.bash"

setup() {
  need_root
  cd "$BATS_TEST_TMPDIR" || return
}

left_nothing() {
  [ ! -e "$(echo net.*)" ]
  lacks "$(cat /proc/mounts)" "$BATS_TEST_TMPDIR"
  lacks "$(readlink /proc/[0-9]*/cwd 2>/dev/null)" "$BATS_TEST_TMPDIR/net."
}

@test "the lab fails requests only on the canary" {
  run -0 "$ROOT/examples/lab"
  contains "$output" "has regained its share in steps"
  [[ $output =~ \ 0\ of\ [0-9]+\ long\ connections\ broke,\ to\ s1\ s3 ]]
  contains "$output" "all three drop it"
  [[ $output == *"forged SYNs"*"bucketctl drain s3"*"no connection breaks"*"the SYN flood ends"* ]]
  contains "$output" "the rollout went back"
  contains "$output" "off on all four servers"
  contains "$output" "has taken them all back"
  contains "$output" " 0 of 60 long connections broke, to s1 s2 s4 s5"
  contains "${lines[-1]}" ", 0 failed outside it"
  left_nothing
}

@test "an interrupted lab cleans up" {
  "$ROOT/examples/lab" >timeline 3>&- &
  lab=$!
  eventually grep -q "requests are flowing" timeline
  directory=$(echo net.*)
  contains "$(ip netns list)" "eu-${directory#net.}-router"
  kill "$lab"
  wait "$lab" || true
  lacks "$(ip netns list)" "eu-${directory#net.}-"
  left_nothing
}
