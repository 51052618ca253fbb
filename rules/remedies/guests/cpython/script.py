"""For engines that run CPython: the code inside that runs one script."""

_SCRIPT_GUEST = """
import io, json, linecache, os, sys, types

def _set_streams(given, merges, flags):
    if sys.platform == "wasi":  # where the standard streams are not files
        sys.stdin = io.TextIOWrapper(io.BytesIO(given))
        sys.stderr = sys.stdout if merges else sys.stderr
        return
    os.dup2(os.memfd_create("input"), 0)
    os.pwrite(0, given, 0)
    sys.stdin = sys.__stdin__ = open(0, closefd=False)
    if merges:
        os.dup2(1, 2)
    if "u" in flags:
        raw = open(1, "wb", buffering=0, closefd=False)
        sys.stdout = io.TextIOWrapper(raw, write_through=True)

def _main(code, is_bytes=False, filename="<string>", argv=("-",), input="", merges=False, flags=""):
    _set_streams(bytes.fromhex(input), merges, flags)
    main = types.ModuleType("__main__")
    sys.modules["__guest__"], sys.modules["__main__"] = sys.modules["__main__"], main
    sys.argv = list(argv)
    code = code.encode("latin-1") if is_bytes else code
    if not filename.startswith("<"):
        main.__file__ = filename
        lines = code.decode(errors="replace").splitlines(True)
        linecache.cache[filename] = (len(code), None, lines, filename)
    try:
        exec(compile(code, filename, "exec", optimize=min(flags.count("O"), 2)), vars(main))
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return (ending.code or 0) % 256
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException as error:
        import traceback
        if isinstance(error, (ImportError, OSError)):
            print(f"The {_REMEDY} remedy ran this without the host's packages, files and network.",
                  file=sys.stderr)
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        return 1
    return 0

_write(_token + "M\\n")
_write(f"{_token}M{_main(**json.loads(_read()))}\\n")
"""
