import os
import sys

from execlint.cli import main

if __name__ == "__main__":
    # `python -m` puts the current folder, often the scanned tree, first on the import path.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]
    main()
