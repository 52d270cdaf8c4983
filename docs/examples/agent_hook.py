"""A hook that hands an agent its knowledge with every message, and files the lessons that you dictate.

    python agent_hook.py AGENT

It reads {"prompt": "...", "cwd": "..."} on standard input, and prints text to add to the agent's context.
A message that starts with "Remember:" goes to the inbox, and reaches the prompt once a person approves it.
"""

import json
import subprocess
import sys

LESSON = "remember:"
LONGEST_TASK = 4000  # Command lines have a limit, and the start of a message is enough to pick principles by.


def studio(folder, *arguments):
    command = ["knowledge-studio", *arguments, "-C", folder, "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(done.stderr.strip())
    return json.loads(done.stdout)


def main(agent):
    event = json.load(sys.stdin.buffer)
    message, folder = event["prompt"].strip(), event.get("cwd", ".")
    sys.stdout.reconfigure(encoding="utf-8")
    # With --name=value, text that starts with a dash is not taken for an option.
    if message.lower().startswith(LESSON):
        lesson = message[len(LESSON) :].strip()
        for proposal in studio(folder, "learn", f"--agent={agent}", f"--feedback={lesson}", "--provider=none"):
            print(f"That lesson is waiting for review as {proposal['id']}. Do not write it to a file yourself.")
    else:
        print(studio(folder, "prompt", agent, f"--task={message[:LONGEST_TASK]}")["text"])


if __name__ == "__main__":
    main(sys.argv[1])
