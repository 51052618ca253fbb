"""The code inside that is the same for CPython and Monty."""

# It is no boundary: the program can replace any of it, and the host checks whatever comes out.
_SERVING_GUEST = """
class _GuestMirror(_Mirror):
    def describe(self, value):
        return _describe(value)
    def proxy(self, number, description):
        return _proxy(*description)

_mirror = _GuestMirror(-1)
_passed = [None]  # the latest error of a host function

def _refuse(cause):
    _write(_token + "M" + json.dumps([["tuple", "refused", cause], [], [], []]) + "\\n")
    _read()  # the host ends the sandbox, so the program cannot catch this

def _send(message):
    try:
        text = _mirror.dump(message)
    except Exception as error:
        _refuse(f"the data cannot leave the sandbox: {type(error).__name__}: {error}")
    _write(_token + "M" + text + "\\n")

def _receive():
    try:
        return _mirror.load(json.loads(_read()))
    except Exception as error:
        _refuse(f"the data cannot enter the sandbox: {type(error).__name__}: {error}")

def _call(function, args, keywords):
    reply = _ask(("call", function, args, keywords))
    if reply[0] == "returned":
        return reply[1]
    _passed[0] = eval(reply[1], {})(reply[2])
    raise _passed[0]

def _answer(request):
    if request[0] == "use":
        _, operation, target, args, keywords = request
        return eval(operation, {"x": target, "a": args, "k": dict(keywords)})
    _, program, numbers, offered, wanted, is_stand_in = request
    scopes = [_mirror.scopes[number] for number in numbers]
    for scope, names in zip(scopes, wanted):
        scope.wanted = names
    return _execute(program, scopes[0].mapping, scopes[-1].mapping, offered, is_stand_in)

_serve()
"""
