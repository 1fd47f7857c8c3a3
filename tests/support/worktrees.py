import subprocess


def git(folder, *words):
    author = ("-c", "user.name=a", "-c", "user.email=a@example.com")
    subprocess.run(["git", "-C", folder, *author, *words], check=True, capture_output=True)


def add_worktree(project, folder):
    """With all that is committed. A project without a repository gets an empty one."""
    if not (project / ".git").exists():
        git(project, "init")
        git(project, "commit", "--allow-empty", "-m", "Begin")
    git(project, "worktree", "add", "--detach", folder)
    (folder / "src").mkdir(exist_ok=True)
    return folder
