# Source it as root to start Debian's Cyrus, the server behind Fastmail, until the shell exits. It listens on loopback,
# with and without TLS, and has two users: sam, of tests/support/dav.py, and ana.

if [ ! -x /usr/lib/cyrus/bin/httpd ] || ! hash saslpasswd2 openssl 2>/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        cyrus-caldav cyrus-imapd libsasl2-modules openssl sasl2-bin >/dev/null
fi

cyrus_bin=/usr/lib/cyrus/bin
cyrus_dir=$(mktemp -d /tmp/reach-cyrus.XXXXXX)
trap 'kill "$(cat "$cyrus_dir/pid")" || true; sleep 1; rm -rf "$cyrus_dir"' EXIT
mkdir -p "$cyrus_dir"/{state/{db,proc,socket},mail,sieve}
read -r http_port https_port imap_port < <(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]
print(*(each.getsockname()[1] for each in held))')

# A private authority, and the server's certificate from it.
new_certificate=(openssl req -x509 -newkey rsa:2048 -nodes -days 2)
"${new_certificate[@]}" -subj '/CN=Test CA' -addext keyUsage=keyCertSign \
    -keyout "$cyrus_dir/ca.key" -out "$cyrus_dir/ca.pem" 2>/dev/null
"${new_certificate[@]}" -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
    -CA "$cyrus_dir/ca.pem" -CAkey "$cyrus_dir/ca.key" \
    -keyout "$cyrus_dir/server.key" -out "$cyrus_dir/server.pem" 2>/dev/null

cat >"$cyrus_dir/imapd.conf" <<SETTINGS
servername: example.org
configdirectory: $cyrus_dir/state
defaultpartition: mail
partition-mail: $cyrus_dir/mail
sievedir: $cyrus_dir/sieve
autocreate_quota: 0

allowplaintext: yes
sasl_mech_list: PLAIN
sasl_pwcheck_method: auxprop
sasl_auxprop_plugin: sasldb
sasl_sasldb_path: $cyrus_dir/users
tls_server_cert: $cyrus_dir/server.pem
tls_server_key: $cyrus_dir/server.key

httpmodules: caldav
caldav_allowscheduling: on
calendar_user_address_set: example.org
defaultdomain: example.org
virtdomains: off
sendmail: $cyrus_dir/sendmail
SETTINGS

# Mail to people on other servers is not sent: only its recipients are noted. Cyrus speaks SMTP to this program.
touch "$cyrus_dir/outgoing"
cat >"$cyrus_dir/sendmail" <<'SENDMAIL'
#!/bin/bash
printf '220 ready\r\n'
while read -r command; do
    case $command in
        RCPT*) echo "$command" >>"${0%/*}/outgoing" ;;
        DATA*) printf '354 go on\r\n'; until read -r line; [[ $? != 0 || $line == $'.\r' ]]; do :; done ;;
        QUIT*) printf '221 bye\r\n'; exit ;;
    esac
    printf '250 ok\r\n'
done
SENDMAIL
chmod +x "$cyrus_dir/sendmail"

cat >"$cyrus_dir/master.conf" <<SERVICES
START {
    recover cmd="$cyrus_bin/ctl_cyrusdb -r -C $cyrus_dir/imapd.conf"
}
SERVICES {
    imap  cmd="$cyrus_bin/imapd -C $cyrus_dir/imapd.conf"    proto="tcp4" listen="127.0.0.1:$imap_port"
    http  cmd="$cyrus_bin/httpd -C $cyrus_dir/imapd.conf"    proto="tcp4" listen="127.0.0.1:$http_port"
    https cmd="$cyrus_bin/httpd -s -C $cyrus_dir/imapd.conf" proto="tcp4" listen="127.0.0.1:$https_port"
}
SERVICES

for user in sam ana; do
    printf 'open sesame' | saslpasswd2 -c -p -u example.org -f "$cyrus_dir/users" $user
done
chown -R cyrus:mail "$cyrus_dir"
"$cyrus_bin/master" -d -p "$cyrus_dir/pid" -C "$cyrus_dir/imapd.conf" -M "$cyrus_dir/master.conf"

# Calendars live in the user's mailbox, which the first IMAP login creates.
python3 - "$imap_port" <<'LOGIN'
import imaplib, sys, time

for retries_left in reversed(range(60)):
    try:
        for user in ("sam", "ana"):
            with imaplib.IMAP4("127.0.0.1", int(sys.argv[1])) as imap:
                imap.login(user, "open sesame")
        break
    except ConnectionRefusedError:
        if not retries_left:
            raise
        time.sleep(0.5)
LOGIN

export REACH_TEST_CYRUS=http://127.0.0.1:$http_port/ REACH_TEST_CYRUS_MAIL=$cyrus_dir/outgoing
export REACH_TEST_CYRUS_TLS=https://127.0.0.1:$https_port/ REACH_TEST_CYRUS_CA=$cyrus_dir/ca.pem
