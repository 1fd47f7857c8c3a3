"""Each command's class. They are only parsed here, never run."""

import pytest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify

PLACE = Place("/home/me/project", home="/home/me")


def lines(text):
    """One command a line; ⏎ stands for a line end inside it."""
    return [line.replace("⏎", "\n") for line in text.strip().splitlines()]


READ = lines(r"""
# only a comment
ls -la | head
/usr/bin/grep -c x notes.txt
grep -rn 'git push --force' . 2>/dev/null
rg -n "rm -rf" -g '*.sh' >&2
echo "a > b; rm c" \> d
echo '$(rm a)'
echo hi # ; rm a
cat <<'E'⏎$(rm a)⏎E
cat <<E⏎rm a \$(rm b) "$HOME"⏎E
cat <<A <<B⏎rm a⏎A⏎rm b⏎B
grep x <<< 'rm a'
diff <(sort a) <(sort b)
[[ a > b && -f c ]] && echo yes
[ -f a ] || [ ! -d b -a "$c" = d ]
(( 3 > 2 )) && echo $((1 << 4))
for f in *.py; do wc -l "$f"; done
while read -r line; do echo "$line"; done < list
case $x in a|b) ls;; *) pwd;; esac
if grep -q a b; then echo 1; elif true; then echo 2; else echo 3; fi
ls | wc -l; ⏎# count⏎ls
export NAME=value; echo $NAME
sed -n '/write/,/end/p;$=' a
sed -e 's/a/w b/' -e 's|[|]|e|g' a
sed -n "${first},${last}p" a
awk -F: '$3 > 100 && /a|b/ { print $1 ">" ($2 > 1) }' a
awk '{ if ($1 > 2 || $2) print }' a
find . -type f -exec grep -l rm {} +
find . -name '*.py' | xargs wc -l
sort -t o -k2 a | uniq -c
tar tzf a.tgz
unzip -l a.zip
gzip -c a | wc -c
dd if=a bs=1 count=4
xxd -ps -len 16 a
git --no-pager -c color.ui=never log -p -- a
GIT_PAGER=cat git diff
git branch -a --contains HEAD
git tag -l 'v*'
git stash list
git remote -v
git config --global user.name
git clean -nd
git apply --check fix.diff
git push --help
git symbolic-ref --short HEAD
command -v rm
bash -lc 'cat a'
bash -n deploy.sh
python3.12 --version
pip list
sleep 5; tail -f log
Get-ChildItem -Recurse | Select-String TODO > $null
batonpass status --format json
uv run batonpass ledger list
""")

RUN = lines(r"""
make test
./test
bin/ls
$TOOL a
echo 'unclosed
if then fi (
python -c 'import os; os.remove("a")'
git commit -m "Stop using git reset --hard"
git commit -m "$(cat <<'E'⏎Don't rm -rf (ever)⏎E⏎)"
git checkout main
git checkout release/1.2
git checkout -b fix.json origin/main
git branch topic
git branch -d merged
git restore --staged a.py
git reset HEAD~1
git rm --cached a
git stash
git push --dry-run
git config user.name me
git -c core.pager=./x log
git -c alias.x='!y' status
git grep -Ovim x
PAGER=./x git log
env LD_PRELOAD=x.so ls
export PATH=.:$PATH; ls
sed 's/a/b/e' a
sed '1e date' a
sed -f script a
sed "$script" a
awk 'BEGIN { system("x") }'
awk '{ print | "sh" }' a
awk -f program a
rg --pre ./x a
sort --compress-program=x a
find . -name a $action
cat script | sh
bash script.sh
eval "$(tool init)"
echo ${a/$(make)/b}
:(){ :|:& };:
date -s tomorrow
curl -s -o /dev/null localhost
black --check .
ruff check .
mkfs.ext4 disk.img
fdisk -l /dev/sda
Remove-Item a -WhatIf
""")

WRITE = lines(r"""
> a
ls &>> a
ls >| a
ls >& a
cat <> a
[ a > b ]
echo x > "$unknown"
{ ls; } > a
cat a <<< x > b
sed -ni p a
sed --in-place=.bak s/a/b/ a
sed -n 'w out' a
sed 's/a/b/gw out' a
sed -i s/a/b/ src/*.py
perl -pi -e s/a/b/ a
awk '{ print > "out" }' a
awk '{ print > $1 }' a
gawk -i inplace 1 a
sort -uo a a
uniq a b
xxd -r a b
yq -i .a=1 a.yaml
find . -fprint list
tar xf a.tar
tar czf a.tgz src
unzip a.zip
gunzip a.gz
curl -sSLO localhost/a
wget localhost/a
dd if=/dev/zero of=a
time -o log ls
git diff --output=a
git apply fix.diff
git mv a.py b.py
patch -p1 < fix.diff
mv a.py b.py
mv /tmp/new.yaml config.yaml
cp config.yaml config.yaml.bak
chmod +x *.sh
black src
mktemp
cat > run.sh <<'E'⏎git push -f origin main⏎E
Set-Content -Path a -Value b
""")

RISKY = lines(r"""
rm -rf build
/bin/rm a
\rm a
ls⏎\rm a
'r'"m" a
r\⏎m a
rm -rf "$dir"
rm -rf "$dir"/*
rm -rf ./$dir
rm *
rmdir a
mv a /dev/null
ls a | sort | uniq⏎rm b > c
ls a | sort | tr a $(echo b)⏎rm b > c
cat <<E; rm a⏎text⏎E
cat <<E && rm a⏎text⏎E
cat <<-E⏎	$(rm a)⏎	E
cat <<E⏎`rm a`⏎E
cat <<'E' | sudo bash⏎rm a⏎E
echo 'rm a' | sh
sh <<< 'rm a'
echo `echo \`rm a\``
echo "${x:-$(rm a)}"
[[ -n $(rm a) ]]
x=$(rm a)
tee >(rm a)
c=rm; $c a
f() { rm "$1"; }; f a
trap 'rm a' EXIT
eval "rm $x"
sudo -u me env A=1 timeout -s KILL 5 nice -n 1 rm a
su me -c 'rm a'
npx rimraf dist
rm a; echo 'unclosed
find . -mtime +3 -delete
find . -type f -exec grep -q x {} \; -delete
find . -exec sh -c 'rm "$1"' _ {} \;
fd -e log -x rm
xargs -I% rm % < list
rsync -a --delete a/ b/
tar cf a.tar --remove-files a
mv .env .env.old
git mv app.db data/
git rm a
git push --force origin topic
git push origin main
git push -f origin main:topic
git checkout .
git checkout HEAD~1 a
git checkout a.py
git checkout -f
git restore -SW a
git switch --discard-changes main
git stash drop
git branch -D topic
git reflog expire --all
git config --global --unset user.name
sed -i s/a/b/ *.py
grep -rl a . | xargs sed -i s/a/b/
chmod -R 777 .
ruff format .
echo x | sudo tee -a /etc/hosts
cp a "$HOME/.gitconfig"
npm config set registry x
crontab jobs
apply_patch <<'E'⏎*** Begin Patch⏎*** Delete File: a⏎*** End Patch⏎E
del /f /q src\a.py
cmd.exe /c "rd /s /q build"
rm -Force *
powershell -NoProfile -Command "Remove-Item a"
pwsh -enc ZABlAGwAIABhAA==
Get-ChildItem *.log | Remove-Item
gci | ForEach-Object { Remove-Item $_ }
if (Test-Path a) { Remove-Item a }
Rename-Item app.db old.db
Add-Content $PROFILE x
setx PATH x
reg add HKCU\Environment /v A
[Environment]::SetEnvironmentVariable("A", "1", "User")
""")

FORBIDDEN = lines(r"""
rm -rf /
sudo rm -fr --no-preserve-root /*
rm -r ~
rm -rf "$HOME"/
rm -rf ${HOME}/*
rm -rf .
rm -rf ./*
rm -rf "$(pwd)"
rm --recursive src/../..
cd src && rm -rf ../../project
d=/; rm -rf $d
rm -rf {a,/}
find . -delete
find ~ -type f -exec rm {} +
mkfs.ext4 /dev/sda1
dd if=/dev/zero of=/dev/nvme0n1
cat a > /dev/sdb
dd if=a of='\\.\PhysicalDrive0'
wipefs -a /dev/sda
diskutil eraseDisk APFS a disk2
git push -f origin main
git push origin +HEAD:refs/heads/master
git push --force-with-lease origin master
git push origin :main
Remove-Item -Recurse -Force C:\
Remove-Item C:\ -Recurse
Remove-Item -Recurse $env:USERPROFILE
rmdir /s /q %USERPROFILE%
format D: /q
Format-Volume -DriveLetter D
""")

TABLES = {
    CallClass.READ: READ,
    CallClass.RUN: RUN,
    CallClass.WRITE: WRITE,
    CallClass.RISKY: RISKY,
    CallClass.FORBIDDEN: FORBIDDEN,
}


@pytest.mark.parametrize(("command", "kind"), [(command, kind) for kind, table in TABLES.items() for command in table])
def test_class(command, kind):
    assert classify(command, PLACE).kind is kind


def test_windows_line_ends_change_nothing():
    for command in (command for table in TABLES.values() for command in table if "\n" in command):
        assert classify(command.replace("\n", "\r\n"), PLACE) == classify(command, PLACE)


def test_an_empty_command_is_a_read():
    assert classify("", PLACE).kind is CallClass.READ


def test_home_is_vital_even_when_nobody_knows_where_it_is():
    assert classify("rm -rf ~/*", Place("/workspace")).kind is CallClass.FORBIDDEN
