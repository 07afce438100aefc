# The examples of bucketctl's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
  never_ends() { [[ $1 == *' health '* ]]; }
  has_worked() { qsreplay get lb/default | bucketctl check; }
  export QSREPLAY_DB=$BATS_TEST_TMPDIR/store
  qsreplay init
}

teardown() { net_teardown; }

@test "bucketctl(1)" {
  run_page_examples man/bucketctl.1.scd 6
}

@test "bucketctl-sites(7)" {
  run_page_examples man/bucketctl-sites.7.scd 2
}

@test "bucketctl-caches(1)" {
  run_page_examples man/bucketctl-caches.1.scd 5
}

@test "bucketctl --help" {
  bucketctl init s1=10.0.0.1 s2=10.0.0.2 s3=10.0.0.3 >t.json
  printf 's1 0.6\ns2 0.4\ns3 0.5\n' >load.txt
  echo 'upstream caches { hash $request_uri consistent; server 10.0.0.1; server 10.0.0.2; }' >cache.conf
  sed 's/}/server 10.0.0.3; }/' cache.conf >new.conf
  printf '1735689600 %s example.com %d\n' ams 21 fra 9 >probes.log
  before() {
    on server bucketctl unload eth0
    case $1 in
      *' undrain '* | *' remove '*) bucketctl fail s3 --in-place t.json ;;
      *' status '* | *' dump '*) on server bucketctl load eth0 --vip 203.0.113.1 --self s1 t.json ;;
    esac
  }
  run_help_examples bucketctl
}
