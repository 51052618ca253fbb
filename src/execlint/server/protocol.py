"""The protocol's rules for messages before `initialize` and after `shutdown`, which pygls lacks."""

from __future__ import annotations

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol


class StrictProtocol(LanguageServerProtocol):
    """A request that comes out of turn gets an error, and a notification is dropped."""

    was_initialised = False
    was_shut_down = False

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if refusal := self._refusal(method):
            if hasattr(message, "id"):
                self._send_response(message.id, error=refusal.to_response_error())
            return
        self.was_initialised |= method == types.INITIALIZE
        self.was_shut_down |= method == types.SHUTDOWN
        super().handle_message(message)

    def _refusal(self, method: str | None) -> JsonRpcException | None:
        if method in (None, types.EXIT):  # A response has no method.
            return None
        if self.was_shut_down:
            return JsonRpcInvalidRequest("the server has been shut down")
        if method == types.INITIALIZE and self.was_initialised:
            return JsonRpcInvalidRequest("the server is already initialised")
        if method != types.INITIALIZE and not self.was_initialised:
            return JsonRpcServerNotInitialized("send initialize first")
        return None
