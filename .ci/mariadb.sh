# Source it to start Debian's MariaDB for the tests, on a socket in a temporary folder, until the shell exits.

if [ ! -x /usr/sbin/mariadbd ] || ! hash my_print_defaults 2>/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        mariadb-server-core mariadb-client-core >/dev/null
fi

mariadb_dir=$(mktemp -d /tmp/reach-mariadb.XXXXXX)
mariadb_options=(--no-defaults --datadir="$mariadb_dir/data" --innodb-log-file-size=8M --innodb-flush-method=nosync)
export REACH_TEST_MYSQL="mysql://root@localhost/?unix_socket=$mariadb_dir/socket"

mariadb-install-db "${mariadb_options[@]}" --auth-root-authentication-method=normal --skip-test-db \
    --skip-name-resolve >"$mariadb_dir/log" || { cat "$mariadb_dir/log" >&2; return 1; }
/usr/sbin/mariadbd "${mariadb_options[@]}" --user="$(id -un)" --skip-networking --socket="$mariadb_dir/socket" \
    >"$mariadb_dir/log" 2>&1 &
mariadb_pid=$!
trap 'kill -9 "$mariadb_pid" || true; rm -rf "$mariadb_dir"' EXIT

for _ in $(seq 600); do
    grep -qs 'ready for connections' "$mariadb_dir/log" && return
    kill -0 "$mariadb_pid" || break
    sleep 0.1
done
cat "$mariadb_dir/log" >&2
return 1
