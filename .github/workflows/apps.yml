name: Apps

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, torch: cpu, program: dist/labcoder/labcoder-cli }
          - { system: ubuntu-22.04, torch: cu130, program: dist/labcoder/labcoder-cli }
          - { system: windows-2022, torch: cpu, program: dist/labcoder/labcoder-cli.exe }
          - { system: windows-2022, torch: cu130, program: dist/labcoder/labcoder-cli.exe }
          - { system: macos-14, torch: cpu, program: dist/labcoder.app/Contents/MacOS/labcoder-cli }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries, and make room
        if: runner.os == 'Linux'
        run: |
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet
          python -c "import start; start.install_system_libraries()"
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - name: Install labcoder
        run: |
          pip install --no-cache-dir -c constraints.txt torch --index-url https://download.pytorch.org/whl/${{ matrix.torch }} --extra-index-url https://pypi.org/simple
          pip install -c constraints.txt "${{ matrix.torch == 'cpu' && '.' || '.[four-bit]' }}" "pyinstaller>=6.16,<7"
      - run: python packaging/build.py
      - run: python packaging/check.py ${{ matrix.program }}
      - uses: actions/upload-artifact@v4
        with:
          name: labcoder-${{ runner.os }}-${{ matrix.torch }}
          path: dist/labcoder-*
          compression-level: 0
