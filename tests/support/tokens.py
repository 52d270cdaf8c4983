"""Made-up credentials, assembled when a test runs so that none is ever committed."""

import random
import string


def random_text(length, seed=1):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


def github_token(seed=1):
    return "gh" + "p_" + random_text(36, seed)


def private_key(newline="\n"):
    label = "RSA PRIVATE" + " KEY-----"
    return newline.join([f"-----BEGIN {label}", random_text(64), random_text(64, 2), "Ab1==", f"-----END {label}"])
