# Source it to start Debian's PostgreSQL for the tests, on a socket in a temporary folder, until the shell exits.

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql >/dev/null
fi

postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
PGHOST=$(mktemp -d /tmp/reach-postgres.XXXXXX)
export PGHOST REACH_TEST_POSTGRES=postgresql://postgres@/postgres

as_server=(env --chdir="$PGHOST")
if [ "$(id -u)" = 0 ]; then  # the server refuses to run as root
    chown postgres "$PGHOST"
    as_server+=(setpriv --reuid=postgres --regid=postgres --init-groups)
fi

trap '"${as_server[@]}" "$postgres_bin/pg_ctl" stop -s -D data -m immediate || true; rm -rf "$PGHOST"' EXIT
"${as_server[@]}" "$postgres_bin/initdb" -D data -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null
"${as_server[@]}" "$postgres_bin/pg_ctl" start -s -D data -l log -o "-k $PGHOST -c listen_addresses= -c fsync=off"
