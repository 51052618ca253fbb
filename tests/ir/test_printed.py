"""Shows source beside its IR, for each kind of statement and expression."""

from textwrap import dedent

from ir.lowered import module_of, scope_named

from execlint.ir import Function
from execlint.ir.printer import printed


def assert_lowers(source, expected, scope="f"):
    found = scope_named(module_of(source), scope)
    body = found.body if isinstance(found, Function) else found.script
    assert printed(body) == dedent(expected).strip()


def test_assignments():
    assert_lowers(
        """
        def f(row, *rest, key=None):
            first, *others = row
            row.count += 1
            row[key] = rest[1:]
            del first
        """,
        """
        b0:
            v0 = parameter row
            v1 = parameter *rest
            v2 = parameter key
            v3 = unbound
            v4 = load row from v0
            v5 = item 0 of v4
            v6 = store first, v5
            v7 = list(*v4)
            v8 = store others, v7
            v9 = load row from v0
            v10 = v9.count
            v11 = constant 1
            v12 = + v10, v11
            v13 = set v9.count, v12
            v14 = load rest from v1
            v15 = constant 1
            v16 = slice(v15)
            v17 = v14[v16]
            v18 = load row from v0
            v19 = load key from v2
            v20 = set v18[v19], v17
            v21 = unbound
            v22 = store first, v21
            v23 = return
        """,
    )


def test_calls_and_strings():
    assert_lowers(
        """
        def f(name):
            return run("a" + "b", f"<{name!r}>", *name, key={"k": name, **name})
        """,
        """
        b0:
            v0 = parameter name
            v1 = unbound
            v2 = load run
            v3 = constant 'a'
            v4 = constant 'b'
            v5 = constant 'ab'
            v6 = load name from v0
            v7 = format '<', v6, '>'
            v8 = load name from v0
            v9 = constant 'k'
            v10 = load name from v0
            v11 = load name from v0
            v12 = dict(v9: v10, *v11)
            v13 = call v2(v5, v7, *v8, key=v12)
            v14 = return v13
        """,
    )


def test_elif():
    assert_lowers(
        """
        def f(a, b):
            if a:
                text = 1
            elif not b:
                text = 2
            return text
        """,
        """
        b0: -> b1, b2
            v0 = parameter a
            v1 = parameter b
            v2 = unbound
            v3 = load a from v0
        b1: -> b3
            v4 = assume v3 is True
        b2: -> b4
            v5 = assume v3 is False
        b3: -> b9
            v6 = constant 1
            v7 = store text, v6
        b4: -> b5, b6
            v8 = load b from v1
        b5: -> b8
            v9 = assume v8 is True
        b6: -> b7
            v10 = assume v8 is False
        b7: -> b9
            v11 = constant 2
            v12 = store text, v11
        b8: -> b9
        b9:
            v13 = phi b3: v7, b7: v12, b8: v2
            v14 = load text from v13
            v15 = return v14
        """,
    )


def test_for_else():
    assert_lowers(
        """
        def f(text, rows):
            for row in rows:
                if row:
                    break
            else:
                text = "own"
            return text
        """,
        """
        b0: -> b1
            v0 = parameter text
            v1 = parameter rows
            v2 = unbound
            v3 = load rows from v1
        b1: -> b2, b3
            v4 = has next v3
        b2: -> b4
            v5 = assume v4 is True
        b3: -> b10
            v6 = assume v4 is False
        b4: -> b5, b6
            v7 = item of v3
            v8 = store row, v7
            v9 = load row from v8
        b5: -> b7
            v10 = assume v9 is True
        b6: -> b8
            v11 = assume v9 is False
        b7: -> b11
        b8: -> b9
        b9: -> b1
        b10: -> b11
            v12 = constant 'own'
            v13 = store text, v12
        b11:
            v14 = phi b7: v0, b10: v13
            v15 = load text from v14
            v16 = return v15
        """,
    )


def test_while_else():
    assert_lowers(
        """
        def f(text):
            while text:
                text = 1
                continue
            else:
                return text
        """,
        """
        b0: -> b1
            v0 = parameter text
            v1 = unbound
        b1: -> b2, b3
            v2 = phi b0: v0, b4: v7
            v3 = load text from v2
        b2: -> b4
            v4 = assume v3 is True
        b3: -> b5
            v5 = assume v3 is False
        b4: -> b1
            v6 = constant 1
            v7 = store text, v6
        b5:
            v8 = load text from v2
            v9 = return v8
        """,
    )


def test_endless_loop():
    assert_lowers(
        """
        def f():
            while True:
                pass
            never()
        """,
        """
        b0: -> b1
            v0 = unbound
        b1: -> b2
            v1 = constant True
        b2: -> b3
            v2 = assume v1 is True
        b3: -> b1
        """,
    )


def test_walrus_behind_and():
    assert_lowers(
        """
        def f(text, ready):
            ready and (text := "own")
            return text
        """,
        """
        b0: -> b1, b2
            v0 = parameter text
            v1 = parameter ready
            v2 = unbound
            v3 = load ready from v1
        b1: -> b3
            v4 = assume v3 is True
        b2: -> b4
            v5 = assume v3 is False
        b3: -> b5
            v6 = constant 'own'
            v7 = store text, v6
        b4: -> b5
        b5:
            v8 = phi b3: v7, b4: v0
            v9 = phi b3: v7, b4: v3
            v10 = load text from v8
            v11 = return v10
        """,
    )


def test_walrus_behind_or_in_a_test():
    assert_lowers(
        """
        def f(text, ready):
            if ready or (text := "own"):
                return text
        """,
        """
        b0: -> b1, b2
            v0 = parameter text
            v1 = parameter ready
            v2 = unbound
            v3 = load ready from v1
        b1: -> b6
            v4 = assume v3 is True
        b2: -> b3
            v5 = assume v3 is False
        b3: -> b4, b5
            v6 = constant 'own'
            v7 = store text, v6
        b4: -> b6
            v8 = assume v7 is True
        b5: -> b7
            v9 = assume v7 is False
        b6:
            v10 = phi b1: v0, b4: v7
            v11 = load text from v10
            v12 = return v11
        b7: -> b8
        b8:
            v13 = return
        """,
    )


def test_conditional_expression():
    assert_lowers(
        """
        def f(a):
            return 1 if a else 2
        """,
        """
        b0: -> b1, b2
            v0 = parameter a
            v1 = unbound
            v2 = load a from v0
        b1: -> b3
            v3 = assume v2 is True
        b2: -> b4
            v4 = assume v2 is False
        b3: -> b5
            v5 = constant 1
        b4: -> b5
            v6 = constant 2
        b5:
            v7 = phi b3: v5, b4: v6
            v8 = return v7
        """,
    )


def test_comprehension():
    assert_lowers(
        """
        def f(x):
            return [x for x in x if x], x
        """,
        """
        b0: -> b1
            v0 = parameter x
            v1 = unbound
            v2 = load x from v0
        b1: -> b2, b3
            v3 = has next v2
        b2: -> b4
            v4 = assume v3 is True
        b3: -> b8
            v5 = assume v3 is False
        b4: -> b5, b6
            v6 = item of v2
            v7 = store x, v6
            v8 = load x from v7
        b5: -> b7
            v9 = assume v8 is True
        b6: -> b1
            v10 = assume v8 is False
        b7: -> b1
            v11 = load x from v7
        b8:
            v12 = list(v11)
            v13 = load x from v0
            v14 = tuple(v12, v13)
            v15 = return v14
        """,
    )


def test_generator_reads_outer_variables_late():
    assert_lowers(
        """
        def f(text, rows):
            later = (text for row in rows)
            text = 1
        """,
        """
        b0: -> b1
            v0 = parameter text
            v1 = parameter rows
            v2 = unbound
            v3 = load rows from v1
        b1: -> b2, b3
            v4 = has next v3
        b2: -> b4
            v5 = assume v4 is True
        b3: -> b5
            v6 = assume v4 is False
        b4: -> b1
            v7 = item of v3
            v8 = store row, v7
            v9 = load text
        b5:
            v10 = generator(v9)
            v11 = store later, v10
            v12 = constant 1
            v13 = store text, v12
            v14 = return
        """,
    )


def test_try_except_else():
    assert_lowers(
        """
        def f(text):
            try:
                text = g()
            except E as error:
                return text
            else:
                return text
        """,
        """
        b0: -> b3, b1
            v0 = parameter text
            v1 = unbound
        b1: -> b2 (raises to b3)
            v2 = load g
            v3 = call v2()
            v4 = store text, v3
        b2:
            v5 = load text from v4
            v6 = return v5
        b3: -> b4, b5
            v7 = catch
            v8 = load E
            v9 = isinstance v7, v8
        b4: -> b6
            v10 = assume v9 is True
        b5: -> b7
            v11 = assume v9 is False
        b6:
            v12 = store error, v7
            v13 = load text from v0
            v14 = return v13
        b7:
        """,
    )


def test_return_through_finally():
    assert_lowers(
        """
        def f(text):
            try:
                text = 1
                return g()
            finally:
                text
        """,
        """
        b0: -> b2, b1
            v0 = parameter text
            v1 = unbound
            v2 = constant 1
            v3 = store text, v2
        b1: -> b3 (raises to b2)
            v4 = load g
            v5 = call v4()
            v6 = return v5
        b2: -> b3
        b3:
            v7 = load text from v3
        """,
    )


def test_with():
    assert_lowers(
        """
        def f(text, manager):
            with manager as entered:
                text = entered()
            return text
        """,
        """
        b0: -> b2, b1
            v0 = parameter text
            v1 = parameter manager
            v2 = unbound
            v3 = load manager from v1
            v4 = enter v3
            v5 = store entered, v4
        b1: -> b6 (raises to b2)
            v6 = load entered from v5
            v7 = call v6()
            v8 = store text, v7
        b2: -> b3, b4
            v9 = suppresses v3
        b3: -> b6
            v10 = assume v9 is True
        b4: -> b5
            v11 = assume v9 is False
        b5:
        b6:
            v12 = phi b1: v8, b3: v0
            v13 = load text from v12
            v14 = return v13
        """,
    )


def test_assert():
    assert_lowers(
        """
        def f(text):
            assert text, "empty"
        """,
        """
        b0: -> b1, b2
            v0 = parameter text
            v1 = unbound
            v2 = load text from v0
        b1: -> b4
            v3 = assume v2 is True
        b2: -> b3
            v4 = assume v2 is False
        b3:
            v5 = constant 'empty'
            v6 = assert v5
        b4:
            v7 = return
        """,
    )


def test_match():
    assert_lowers(
        """
        def f(command):
            match command:
                case {"run": text} if text:
                    return text
                case Stop():
                    pass
        """,
        """
        b0: -> b1, b2
            v0 = parameter command
            v1 = unbound
            v2 = load command from v0
            v3 = matches v2
        b1: -> b3
            v4 = assume v3 is True
        b2: -> b7
            v5 = assume v3 is False
        b3: -> b4, b5
            v6 = constant 'run'
            v7 = v2[v6]
            v8 = store text, v7
            v9 = load text from v8
        b4: -> b6
            v10 = assume v9 is True
        b5: -> b7
            v11 = assume v9 is False
        b6:
            v12 = load text from v8
            v13 = return v12
        b7: -> b8, b9
            v14 = load Stop
            v15 = isinstance v2, v14
        b8: -> b10
            v16 = assume v15 is True
        b9: -> b11
            v17 = assume v15 is False
        b10: -> b12
        b11: -> b12
        b12:
            v18 = return
        """,
    )


def test_await_and_yield():
    assert_lowers(
        """
        async def f(source):
            sent = yield await source
        """,
        """
        b0:
            v0 = parameter source
            v1 = unbound
            v2 = load source from v0
            v3 = await v2
            v4 = yield v3
            v5 = store sent, v4
            v6 = return
        """,
    )


def test_closure_is_defined():
    assert_lowers(
        """
        def f(text):
            @wrap
            def inner(default=text):
                return text
        """,
        """
        b0:
            v0 = parameter text
            v1 = unbound
            v2 = load wrap
            v3 = load text from v0
            v4 = define inner
            v5 = call v2(v4)
            v6 = store inner, v5
            v7 = return
        """,
    )


def test_closure_reads_any_store():
    assert_lowers(
        """
        def f(text):
            def inner():
                return text
        """,
        """
        b0:
            v0 = unbound
            v1 = load text
            v2 = return v1
        """,
        scope="f.inner",
    )


def test_module_script_with_declarations():
    assert_lowers(
        """
        import os
        first = os
        def os(): pass
        second = os
        """,
        """
        b0:
            v0 = unbound
            v1 = load os from <os>
            v2 = store first, v1
            v3 = load os from <os>
            v4 = store second, v3
        """,
        scope="",
    )


def test_class_script_with_declarations():
    assert_lowers(
        """
        class K:
            before = method
            def method(self): pass
            after = method
        """,
        """
        b0:
            v0 = unbound
            v1 = load method from v0
            v2 = store before, v1
            v3 = load method from <method>
            v4 = store after, v3
        """,
        scope="K",
    )
