-- Edits as a user would, and prints what Neovim then shows, as JSON.
local seen = {}

local function shown(buffer, is_ready)
  local function ready()
    return is_ready(vim.diagnostic.get(buffer))
  end
  assert(vim.wait(120000, ready), "timed out after " .. vim.inspect(seen))
  return vim.tbl_map(function(one)
    local text = vim.api.nvim_buf_get_text(buffer, one.lnum, one.col, one.end_lnum, one.end_col, {})
    return { one.code, vim.diagnostic.severity[one.severity], text[1] }
  end, vim.diagnostic.get(buffer))
end

local function count(wanted)
  return function(found)
    return #found == wanted
  end
end

local function act(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

vim.cmd.edit("runner.py")
local runner = vim.api.nvim_get_current_buf()
seen.opened = shown(runner, count(3))

vim.cmd.edit("main.py")
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "count(input())" })
seen.traced = shown(runner, function(found)
  return vim.iter(found):any(function(one)
    return one.severity == vim.diagnostic.severity.ERROR
  end)
end)

vim.cmd.buffer(runner)
local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 3, character = 6 } }
seen.hover = vim.lsp.get_clients()[1]:request_sync("textDocument/hover", at, 120000).result.contents.value

act(2, "Fix")
shown(runner, count(2))
-- The fix has put an import and two blank lines at the top.
act(7, "Suppress")
shown(runner, count(1))
act(9, "Replace")
shown(runner, count(0))
vim.cmd("silent wall")
seen.text = vim.api.nvim_buf_get_lines(runner, 0, -1, true)
io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")
