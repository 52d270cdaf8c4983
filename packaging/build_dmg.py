"""The macOS disk image. It is signed when MACOS_SIGNING_IDENTITY names a certificate in the keychain."""

import os
import platform
import shutil
import sys
from pathlib import Path

from contents import NAME, VERSION, call, output_file, render_icon, work_folder
from frozen import freeze

_APP = "Knowledge Studio.app"


def build() -> Path:
    if platform.system() != "Darwin":
        sys.exit("The disk image can only be built on macOS.")
    work = work_folder("dmg")
    frozen = freeze(work, render_icon(work / "app.icns", 512))
    volume = work / "volume"
    shutil.copytree(frozen / _APP, volume / _APP, symlinks=True)
    (volume / "Applications").symlink_to("/Applications")
    image = output_file(f"{NAME}-{VERSION}-{platform.machine()}.dmg")
    call("hdiutil", "create", "-volname", "Knowledge Studio", "-srcfolder", volume, "-format", "ULMO", "-ov", image)
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        call("codesign", "--sign", identity, "--timestamp", image)
    return image
