name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The oldest system that the package supports, because it needs the C library that it was built against.
    container: debian:12
    steps:
      - name: Install the tools
        run: |
          apt-get update
          apt-get install -y git binutils python3 python3-venv libpython3.11 xvfb xauth libegl1 libgl1 libglib2.0-0 \
            libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 \
            libxcb-randr0 libxcb-shape0 libwayland-cursor0 libwayland-egl1 libgssapi-krb5-2
      - uses: actions/checkout@v4
      - run: python3 packaging/build.py deb
      - name: Install and start it
        run: |
          apt-get install -y ./dist/*.deb
          xvfb-run -a python3 packaging/start_check.py knowledge-studio
      - name: Sign
        env:
          KEY: ${{ secrets.LINUX_SIGNING_KEY }}
        if: env.KEY != ''
        run: |
          apt-get install -y gpg
          echo "$KEY" | gpg --batch --import
          gpg --batch --armor --detach-sign dist/*.deb
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install NSIS
        run: |
          choco install nsis --yes --no-progress
          "${env:ProgramFiles(x86)}\NSIS" >> $env:GITHUB_PATH
      - name: Fetch a portable git with its credential manager
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo git-for-windows/git --pattern 'MinGit-*[0-9]-64-bit.zip' --output mingit.zip
          Expand-Archive mingit.zip "$env:RUNNER_TEMP\git"
          if (-not (Get-ChildItem "$env:RUNNER_TEMP\git" -Recurse -Filter git-credential-manager.exe)) {
            throw "This MinGit has no credential manager."
          }
          git config --file "$env:RUNNER_TEMP\git\etc\gitconfig" credential.helper manager
          "PORTABLE_GIT=$env:RUNNER_TEMP\git" >> $env:GITHUB_ENV
      - run: python packaging/build.py windows
      - name: Sign
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        if: env.CERTIFICATE != ''
        run: |
          $file = "$env:RUNNER_TEMP\certificate.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $signtool = Get-ChildItem "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe" | Select-Object -Last 1
          & $signtool sign /f $file /p $env:PASSWORD /fd sha256 /tr http://timestamp.digicert.com /td sha256 (Get-Item dist\*.exe)
      - name: Install and start it
        run: |
          Start-Process -Wait (Get-Item dist\*.exe) /S
          python packaging/start_check.py "$env:LOCALAPPDATA\Programs\Knowledge Studio\python.exe" -m studio
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Load the signing certificate
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
        if: env.CERTIFICATE != ''
        run: |
          echo "$CERTIFICATE" | base64 --decode > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" release.keychain
          security default-keychain -s release.keychain
          security unlock-keychain -p "$PASSWORD" release.keychain
          security set-keychain-settings -t 3600 release.keychain
          security import "$RUNNER_TEMP/certificate.p12" -k release.keychain -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" release.keychain
          echo "MACOS_SIGNING_IDENTITY=$IDENTITY" >> "$GITHUB_ENV"
      - run: python packaging/build.py dmg
      - name: Notarise
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
          PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        if: env.APPLE_ID != ''
        run: |
          xcrun notarytool submit dist/*.dmg --apple-id "$APPLE_ID" --team-id "$TEAM" --password "$PASSWORD" --wait
          xcrun stapler staple dist/*.dmg
      - name: Mount and start it
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/volume"
          python packaging/start_check.py "$RUNNER_TEMP/volume/Knowledge Studio.app/Contents/MacOS/knowledge-studio"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, windows, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
