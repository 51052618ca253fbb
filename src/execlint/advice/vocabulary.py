"""Every name that advice rests on. None of them decides whether a sink is reported."""

from __future__ import annotations

import re


def words(text: str) -> frozenset[str]:
    """`parseJSON_text` holds parse, json and text."""
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text))


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words in the names, prompts and docstrings round a sink.
CALCULATOR = words("calc calculate calculator calculation arithmetic formula formulas equation")
ARITHMETIC = CALCULATOR | words("math maths mathematical fraction ratio fps")
CALCULATING = ARITHMETIC | words("compute solve")
CONDITION = words("cond condition rule predicate filter criteria criterion where when constraint")
MATCHING = CONDITION | words("conditions rules matches policy")
TEMPLATE = words("template tmpl tpl fstring interpolate")
EXPRESSION = words("expr exprs expression expressions exp lambda")
EVALUATING = EXPRESSION | words("eval evaluate evaluator")
PROGRAM = words("code script snippet program statement stmt repl shell console interpreter")
RUNNING = PROGRAM | words("run execute exec python sandbox")
CONTAINER = words("literal list dict dictionary tuple array matrix repr json")
SETTINGS = words("config configuration conf cfg settings options params")
DATA = (CONTAINER | SETTINGS) | words(
    "data metadata meta record row cell cells field value values val kwargs payload items tags"
    " labels coords coordinates point shape line stdout"
)
OUTCOME = words("result answer total")
PARSING = words("parse load loads read decode deserialize deserialise convert cast coerce to")
NUMBER = words(
    "number num int integer float age count port timeout amount price quantity qty size width"
    " height weight radius year years score limit retries workers epochs threshold many"
)
FLAG = words("flag bool boolean debug verbose enable enabled disable disabled use")
FLAG_PREFIXES = words("is has should")
NAME = words("name classname cls class attr attribute var variable func function fn method handler")
CALLABLE = NAME | words("command cmd action")
BUILTIN = words("type typ dtype builtin")
TYPE = words("annotation annotations hint")
CALL = words("call invocation action step")
ORDER = words("command cmd instruction reply")
COMPONENT = words("act activation layer optimizer optimiser scheduler criterion loss transform")
VALIDATING = words("valid validate validator check verify")
SYNTAX = words("syntax syntactic syntactically parses parsable parseable compiles")
TESTING = words("test tests correctness output run execute")
IN_PROCESS = words(
    "plugin plugins extension extensions addon addons hook hooks macro macros migration migrations"
    " console shell interact interactive debugger debug dbg pdb breakpoint startup execfile"
    " config configuration conf settings loader importer"
)
DEBUGGING = words("console debugger debug dbg pdb repl")
FROM_STRANGERS = words("agent llm tool sandbox untrusted submission solution student grade judge")
SYMBOLS = _names("sympy Symbol symbols")
CASTING_TO_FLAG = words("bool flag")
ASKING_FOR_NUMBER = words("number integer")
ARITHMETIC_ERRORS = _names("ZeroDivisionError OverflowError ArithmeticError")
TABLE = re.compile(r"(?:^|_)(?:df\d*|data_?frame)(?:_|$)", re.IGNORECASE)

# What the functions that a result is given to, and the types that it is declared as, take it for.
TAKE_TRUTH = _names("bool all any filter")
TAKE_NUMBER = _names("int float range sleep")
TAKE_COMPUTED = _names("round complex abs")
TAKE_CONTAINER = _names(
    "list tuple dict set len sorted sum enumerate zip extend update join array tensor mapping"
    " sequence"
)
TAKE_CALLABLE = _names("callable type issubclass")
TAKE_TABLE = _names("dataframe series")
PLAIN_TYPES = _names(
    "str bytes bool int float complex none list tuple dict set frozenset mapping sequence iterable"
    " collection any object optional union literal decimal fraction number real date datetime"
    " typing collections abc ordereddict defaultdict counter mutablemapping json"
)
TABLE_METHODS = _names("head to_string to_markdown to_csv to_html iloc loc empty")
CONTAINER_METHODS = frozenset({*dir(dict), *dir(list), *dir(set)} - {*dir(object)})
PLAIN_METHODS = CONTAINER_METHODS | {*dir(str), *dir(int), *dir(float)}
DATE_FIELDS = _names("year month day hour minute second days seconds weekday")

# What a text passes through on its way.
COMPILERS = ("compile", "parse")
PARSERS = ("literal_eval", "loads")
FILE_READERS = ("read", "read_text", "read_bytes", "get_source", "get_data")
JSON_TO_PYTHON = {"true": "True", "false": "False", "null": "None"}
JSON_CONSTANTS = frozenset(JSON_TO_PYTHON)
REPLACED_IN_ARITHMETIC = _names("^ ** * /")
REPLACED_IN_RULES = _names("&& || == AND OR")
NUMBER_TESTS = _names("isdigit isdecimal isnumeric")
GIVES_BYTES = re.compile(
    r"recv\w*|read_bytes|\w*encode|(?:urlsafe_)?b\d\ddecode|unhexlify|decompress|decrypt|bytes"
    r"|bytearray|check_output|communicate|Popen|stdout|urlopen|get_data|body|content|payload"
    r"|[hl]?get(?:all)?_bytes|[lr]pop|hget\w*|rfile|buffer|files"
)
BYTES_SOURCES = re.compile(r"redis|memcache|\.request\.data\b|^(?:socket|serial|zipfile|gzip)\.")

# What a namespace may hold.
MATHS = _names("math cmath sqrt sin cos pi log exp pow round floor")
BEYOND_ARITHMETIC = _names("range sorted any all str")
CONSTANTS = _names("pi e tau inf nan")
WHOLE_SCOPES = _names("globals locals vars")
FRAME_SCOPES = _names("__globals__ f_globals f_locals")
MODULE = words("module modules mod main")
LIVE = re.compile(
    r"(?:pandas|numpy|polars|torch|sqlite3|sqlalchemy|socket|logging|io)\..*\(\)"
    r"|builtins\.(?:open|object)\(\)|datetime\.\w+$|flask\.(?:request|session|g)$|sys\.std\w+$"
)
"""Objects of libraries that are not plain data, beside those that a capital letter gives away."""
UNLISTABLE = _names("eval exec compile open getattr setattr __import__ globals locals vars")
"""Functions through which a text would get back what its remedy takes away."""

MATHS_MODULES = _names("math cmath")
"""The modules in which any name may be looked up."""
GIVES_MODULE = re.compile(r"__import__|import_module|globals|vars|sys\.modules")
EVALUATOR_BUILTINS = _names(
    "abs all any bool dict divmod float int isinstance len list max min pow range round set sorted"
    " str sum tuple"
)
VALUE_PACKAGES = _names(
    "decimal fractions datetime collections uuid array numpy pandas sympy torch"
)
"""Those whose values have a repr that is a call, such as `Decimal('9.90')`."""
TRACEBACK_READERS = _names(
    "format_exc print_exc exception exc_info format_exception print_exception capture_exception"
    " showtraceback showsyntaxerror"
)

# What a program in a sandbox has, and lacks.
PROGRAM_PACKAGES = _names(
    "math statistics random re json datetime collections itertools decimal fractions numpy pandas"
    " matplotlib seaborn plotly scipy sklearn sympy"
)
"""Those whose imports a program without a namespace is taken to use."""
CROSSING_PACKAGES = _names(
    "builtins collections datetime decimal fractions uuid numbers numpy pandas matplotlib ast"
)
"""Those whose classes the host can test a program's values against."""
HOST_PACKAGES = _names(
    "subprocess shutil socket sqlite3 requests httpx aiohttp streamlit tkinter playwright selenium"
)
"""Those that are offered to reach the host's files, screen or network."""
CHART_PACKAGES = _names("plotly altair bokeh")
"""Those whose figures are offered in order to be read back, and do not cross."""
TABLE_TYPES = _names("DataFrame Series ndarray")
GUARDED_BUILTINS = _names("__import__ getattr setattr delattr hasattr type vars dir isinstance")
"""Those that are wrapped only to guard the host. A sandbox's own take their place."""
INSPECTORS = _names("issubclass signature getfullargspec getsource getmembers get_type_hints")
PROCESS_SETTERS = _names("set_option settrace setprofile chdir seed")
FILE_USERS = _names(
    "open read_text read_bytes read_csv imread glob rglob iterdir listdir scandir walk move"
    " copyfile"
)
PLAIN_VARIABLES = _names("PATH HOME TMPDIR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE")
CODE_OBJECT = words("compile compiled bytecode")
"""In the name of a value, or of the function that makes it."""
HOST_APPLICATIONS = {
    "adsk": "Fusion",
    "binaryninja": "Binary Ninja",
    "bpy": "Blender",
    "c4d": "Cinema 4D",
    "FreeCAD": "FreeCAD",
    "FreeCADGui": "FreeCAD",
    "ghidra": "Ghidra",
    "gimpfu": "GIMP",
    "hou": "Houdini",
    "idaapi": "IDA",
    "krita": "Krita",
    "maya": "Maya",
    "nuke": "Nuke",
    "pcbnew": "KiCad",
    "pymxs": "3ds Max",
    "pyrevit": "Revit",
    "qgis": "QGIS",
    "Rhino": "Rhino",
    "rhinoscriptsyntax": "Rhino",
    "sublime": "Sublime Text",
    "unreal": "Unreal Editor",
    "vim": "Vim",
}
"""Programs that embed Python, by the package that exists only inside them."""

# Library sinks: packages, and then the last parts of functions' names.
CONSOLES = _names("code pdb timeit cProfile profile runpy IPython")
FORMULA_PARSERS = _names("sympify parse_expr S")
HTML_RENDERERS = _names("render_template_string")
