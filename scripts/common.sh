# Shared by the scripts here. Each needs only Python 3.11 or later and git.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
tools="$root/.tools"
venv="$root/.venv"

fail() {
    echo "error: $1" >&2
    exit 1
}

# Prints the first Python that will do, so that an upgrade never moves to one that will not.
find_python() {
    set -- python3 python3.15 python3.14 python3.13 python3.12 python3.11 python
    [ -z "${PYTHON:-}" ] || set -- "$PYTHON"
    for name; do
        "$name" "$root/scripts/check_python.py" 2>/dev/null && return
    done
    fail "Hindmark needs Python 3.11 or later, with FTS5 in its SQLite; set PYTHON to one (tried: $*)"
}

# Sets $python and $uv. A missing uv is installed through pip, inside this checkout.
find_uv() {
    python=$(find_python)
    uv=$(command -v uv || echo "$tools/uv/bin/uv")
    [ -x "$uv" ] && return
    echo "Getting uv..." >&2
    wanted=$(grep '^uv==' "$root/constraints.txt")
    if "$python" -m pip --version >/dev/null 2>&1; then
        "$python" -m pip install --quiet --upgrade --target "$tools/uv" "$wanted" >&2
    else
        "$python" -m venv "$tools/uv" >&2 || fail "this Python has no pip; install pip or uv first"
        "$tools/uv/bin/python" -m pip install --quiet "$wanted" >&2
    fi
}

# Installs the checkout into .venv at the pinned versions. Arguments go to `uv pip install`.
prepare_venv() {
    find_uv
    [ -x "$venv/bin/python" ] || "$uv" venv --quiet --clear --python "$python" "$venv"
    (cd "$root" && "$uv" pip install --quiet --python "$venv/bin/python" \
        --constraint constraints.txt --editable . "$@")
}
