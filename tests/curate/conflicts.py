"""Repositories that git has left in conflict."""

BASE = "# Memory\n\n- Port is 80 for the web server\n- Uses bun\n\n## Index\n- [[old]]\n"
HERE = BASE.replace("80", "443").replace("server", "server [source: s/1]") + "- [[a]]\n"
THERE = BASE.replace("80", "8080") + "- [[b]]\n"

_COMMANDS = {
    "merge": ("merge", "other"),
    "rebase": ("rebase", "main", "other"),
    "rebase --apply": ("rebase", "--apply", "main", "other"),
    "cherry-pick": ("cherry-pick", "other"),
    "stash pop": ("stash", "pop"),
}


def diverge(repo, base=BASE, here=HERE, there=THERE, by="merge"):
    """Ines changes `main` and Tomo `other`; then git stops. A text stands for MEMORY.md."""
    base, here, there = ({"MEMORY.md": s} if isinstance(s, str) else s for s in (base, here, there))
    repo.commit(base, when="2026-10-01")
    if by == "stash pop":
        repo.write(there)
        repo.git("stash")
    else:
        repo.git("switch", "-c", "other")
        repo.commit(there, "there", when="2026-10-03", author="Tomo")
        if by == "merge":
            repo.commit({}, "idle", when="2026-10-04")
        repo.git("switch", "main")
    repo.commit(here, "here", when="2026-10-02", author="Ines")
    repo.git(*_COMMANDS[by], check=False)
    assert repo.git("ls-files", "--unmerged")
    return repo


def lines(repo, name="MEMORY.md"):
    return sorted(line for line in repo.read(name).splitlines() if line.startswith(("-", "<", ">")))
