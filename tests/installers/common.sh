# Shared by the checks in this folder.

# Waits for a window whose title says that its tree is filled, and prints the window's id.
await_window() {
    timeout "${1:-60}" xdotool search --sync --onlyvisible --name '.+ Knowledge Studio$' | head -n 1
}

# Approves the change in view from the keyboard, commits it, and waits for the commit in the repository at $2.
approve_in_window() {
    local before
    before=$(git -C "$2" rev-parse HEAD)
    xdotool windowfocus --sync "$1"
    for _ in $(seq 20); do
        xdotool key ctrl+1 sleep 1 key a sleep 0.5 key ctrl+Return sleep 1.5
        if [ "$(git -C "$2" rev-parse HEAD)" != "$before" ]; then
            git -C "$2" log -1 --format='Committed from the window: %s'
            return
        fi
    done
    echo "The window committed nothing." >&2
    return 1
}

# A home folder with nothing in it but a git identity.
fresh_home() {
    mkdir -p "$1"
    printf '[user]\nname = Test Reviewer\nemail = reviewer@example.com\n' >"$1/.gitconfig"
}
