import re

import pytest

from batonpass.analysis.secrets import mask_data, mask_echoes, mask_secrets, seals_of

FAKE = "Ab1" * 12  # Put together here, so that no scanner takes this file for a leak.
PEM = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("push with {} now", f"ghp_{FAKE}"),
        ("密钥是{}。", f"sk-proj-{FAKE}"),
        ("id={}", "AKIA" + "A1" * 8),
        ("jwt {}", f"eyJ{FAKE}.eyJ{FAKE}.{FAKE}"),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefgh"),
        ("postgres://app:{}@db/main", "p@ss"),
        ("export API_KEY={} && make", "hunter2"),
        ('DB_PASSWORD="{}" make', "two words"),
        ("login --password={}", "hunter2"),
        ("GET /a?access_token={}&b=1", "abcdef"),
        ('{{"api_key": "{}"}}', FAKE),
        ("token: {}", FAKE),
        ("a\n{}\nb", f"{PEM.format('BEGIN')}\n{FAKE}\n{PEM.format('END')}"),
        ("clipped: {}", f"{PEM.format('BEGIN')}\n{FAKE}"),
    ],
)
def test_a_secret_is_masked_once(template, secret):
    masked = template.format("[secret]")
    assert mask_secrets(template.format(secret)) == masked
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        'API_KEY=$KEY TOKEN="${TOKEN}" SECRET=$(cat f) PASSWORD=%PW%',
        "Authorization: Bearer $TOKEN",
        "postgres://app:${PW}@db and http://localhost:8000/a@b",
        "md5 9e107d9d372bb6826bd81d3542a419d6",
        "token = next(tokens); connect(password=password); sorted(a, key=len)",
        'API_KEY=os.environ["API_KEY"]; SECRET_KEY=get_key()',
        "MAX_TOKEN=4096 SORT_KEY=name SSH_KEY=~/.ssh/id",
        "The bearer of the token: a password is required.",
        "pip install sk-learn-compatible-estimators",
        "if TOKEN==other: pass",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text


# Each X is a password.
LEAKS = r"""
mysql -uroot -pX app
docker exec db /usr/bin/mysqldump -h db -P 3306 -p'X' app > dump.sql
sh -c "mariadb -u root -pX -e 'select 1'"
mysql -e "select 1; select 2" -pX
mysqladmin -u root password X
tool --password X --verbose
tool --db-password 'X'
tool --pass=X
tool --token X
tool --client-secret "X"
keytool -list -storepass X
java -Dspring.datasource.password=X -jar a.jar
DB_PASS=X python a.py
PGPASSWORD=X psql
MYSQL_PWD='X' make
export SSHPASS=X; make
REDISCLI_AUTH=X make
docker run -e "DB_PW=X" -p 80:80 app
DB_PASSWORD_PROD=X make
$env:DB_PASS = "X"
curl -u admin:X https://example.test/a
curl -sSu 'admin:X' example.test
curl --user=admin:X example.test
curl -uadmin:X example.test
curl --proxy-user "admin:X" example.test
curl -H "X-Api-Key: X" example.test
curl -H 'PRIVATE-TOKEN: X' example.test
curl -H 'Cookie: sid=X' example.test
curl -H 'Authorization: Basic X' example.test
curl -d 'user=a&password=X' example.test
curl -d '{"user": "a", "password": "X"}' example.test
curl -d "{\"password\":\"X\"}" example.test
http -a admin:X example.test
wget --http-password=X example.test
redis://:X@localhost:6379/0
mongodb+srv://me@example.test:X@cluster/db
jdbc:mysql://db/app?user=a&password=X&ssl=true
jdbc:sqlserver://db;user=sa;password=X;encrypt=true
jdbc:oracle:thin:scott/X@db:1521/app
Server=db;Uid=sa;Pwd=X;
psql "host=db user=app password=X dbname=app"
root:X@tcp(db:3306)/app
sshpass -p X ssh -p 22 host
sshpass -pX scp a host:
redis-cli -h cache -a X ping
redis-cli AUTH X
docker login -u me -p X registry.test
az login --service-principal -u me -p X
mongosh -u me -p X
sqlcmd -S db -U sa -P X
ldapsearch -x -w X
unzip -P X a.zip
7z x -pX a.7z
smbclient -U me%X //host/share
sqlplus scott/X@db
htpasswd -bc users me X
openssl rsa -passin pass:X
git config github.token X
aws configure set aws_secret_access_key X
echo X | docker login -u me --password-stdin
printf '%s' "X" | helm registry login --password-stdin host
echo 'X' | sudo -S make install
docker login --password-stdin <<< "X"
psql -c "ALTER USER app WITH PASSWORD 'X'"
CREATE USER app IDENTIFIED BY 'X';
  password: X
db_password = "X"
{'dbPassword': 'X'}
<password>X</password>
Command '['mysql', '-uroot', '-pX', 'app']' returned non-zero exit status 1.
Command '['tool', '--password', 'X']' returned non-zero exit status 1.
Command '['curl', '-u', 'me:X']' failed
Error: Command failed: mysql -pX app
run {"script": "cd app\nmysql -pX app"}
运行sshpass -p X ssh host
run {"command": "tool --password \"X\""}
""".strip().splitlines()


@pytest.mark.parametrize("password", ["MadeUp9Pass", "madeupword"])
@pytest.mark.parametrize("template", LEAKS)
def test_a_password_is_masked_and_nothing_else(template, password):
    if password.isalpha() and template.startswith(("aws", "git", "curl -H 'PRIVATE")):
        password += "42"  # Here only the value can show that it is no prose.
    text, masked = (re.sub(r"X(?!-Api)", value, template) for value in (password, "[secret]"))
    assert (mask_secrets(text), mask_secrets(masked)) == (masked, masked)


@pytest.mark.parametrize(
    "password", ["p@ss/w0rd!", "two words", "a;b|c&d", "$3cret$", "x(1)", "密码123", "1234", "#a,b."]
)
@pytest.mark.parametrize("template", ["mysql -p'{}' a", "t --password '{}'", "DB_PASS='{}' t", "curl -u 'me:{}' t"])
def test_a_quoted_password_may_hold_anything(template, password):
    assert mask_secrets(template.format(password)) == template.format("[secret]")


@pytest.mark.parametrize(
    "text",
    [
        "the password is {}.",
        "数据库密码是{}，别外传",
        "docker login --password-stdin <<EOF\n{}\nEOF",
        "mysql -u root \\\n  -p{} app",
        "- name: DB_PASSWORD\n  value: {}\n",
    ],
)
def test_a_password_in_prose_or_over_several_lines(text):
    assert mask_secrets(text.format("MadeUp9Pass")) == text.format("[secret]")


@pytest.mark.parametrize(
    "text",
    r"""
mkdir -p x && cp -pr a b
ssh -p 22 me@login.example.test
docker run -p 80:80 -u 1000:1000 app
docker run --name mysql -p3306:3306 mysql
mysql -u root -p app
mysql -P3306 -p"$DB_PASS" app; mkdir -pv out
find /var/lib/mysql -print
tool --password-file f --token-file=t --no-password app
tool --password $PASS --token "${TOKEN}" --secret $(cat f)
tool --password --verbose
echo "$PASS" | docker login -u me --password-stdin registry.test
curl -u "$USER:$PASS" https://example.test:8443/a
curl -u me https://example.test
git push -u origin main:main
max_tokens=100 sort_key=name pad_token=eos key=value
Change STORAGE_KEY='theme-v1' to STORAGE_KEY='theme-v2'
PWD=/srv/app OLDPWD=/srv FIRST_PASS=layout BYPASS=cache PASS=12 FAIL=0
--- PASS: TestLogin2 (0.00s)
Access denied for user 'root'@'localhost' (using password: YES)
FATAL: password authentication failed for user "app"
ValueError: Invalid password: too short
SyntaxError: Unexpected token: keyword
def login(user: str, password: str) -> None:
Use --password to log in
git commit -m "Fix password reset"
pytest tests/test_password.py::test_login2 tests/test_token.py:12
grep -rn password src/auth2.py
cat /etc/passwd | grep app
zip -r out.zip src
""".strip().splitlines(),
)
def test_what_only_looks_like_a_password_is_left_alone(text):
    assert mask_secrets(text) == text


def test_data_is_masked_in_keys_values_and_the_words_of_a_command():
    def data(secret):
        words = ["mysql", f"-p{secret}", "--password", secret, "app"]
        return {f"DB_PASS={secret} t": [{"words": words, "password": secret, "key": "k", "n": 1}]}

    assert mask_data(data("MadeUp9Pass")) == data("[secret]")


def test_a_seal_finds_its_secret_and_is_not_shown():
    sealed = "key" + seals_of("SECRET_KEY=test mysql -pMadeUp9Pass")
    assert "MadeUp9Pass" not in sealed
    assert mask_echoes("test: MadeUp9Pass: not found", sealed) == "test: [secret]: not found"
    assert mask_data(sealed) == "key"
