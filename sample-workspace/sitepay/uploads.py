"""Lien waivers and other papers that come with an invoice."""

import secrets


def store_upload(folder, data):
    if not data.startswith(b"%PDF-"):
        raise ValueError("Send the waiver as a PDF.")
    path = folder / f"{secrets.token_hex(16)}.pdf"
    path.write_bytes(data)
    return path
