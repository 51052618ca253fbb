"""Keep the call, and control who can write its text. There is nothing here to import.

A plugin loader, a console and a debugger exist to run code inside this process, with its objects.
No evaluator is wide enough for that, and a sandbox would take the objects away. Whoever can write
the text has every right of the process, so treat the text as you treat your own source.

Plugins and configuration files
- Load from a fixed folder that only the administrator can write: not the working folder, a
  temporary or upload folder, or a checkout that someone else supplied.
- Let no request, model or downloaded file choose the path or add to the folder.
- Prefer installed entry points (importlib.metadata), which are reviewed like any dependency.

Consoles and debuggers
- Turn them off by default, and in production.
- Serve only someone who could already start Python as this user: a terminal, or a Unix socket
  with mode 0600. Other users, and pages in a browser, can reach a port on localhost.
- Never offer one to a model as a tool.

Remove any filter in front of the call: it is no boundary, and it suggests that there is one.
Then record who is trusted, on the line of the call:

    exec(source, scope)  # execlint: ignore[XEC102@medium] only root can write /etc/app/plugins

With `@medium`, the finding comes back if outside text ever reaches the call.
"""
