-- Drives Neovim's own client. Each model declares `Lamp` on its first line and uses it last on its second.
local client = vim.lsp.start_client({ name = "alnico", cmd = { vim.env.ALNICO, "lsp" } })
local patience = 30000

local function ask(method, params)
  local _, response = next(assert(vim.lsp.buf_request_sync(0, method, params, patience)))
  return assert(response and response.result, method .. ": " .. vim.inspect(response))
end

local function wait_for_errors(count)
  local has_them = function() return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) == count end
  assert(vim.wait(patience, has_them, 10), vim.inspect(vim.diagnostic.get(0)))
end

for _, file in ipairs({ "m.als", "m.dals", "m.dsh" }) do
  vim.cmd("edit! " .. file)
  vim.lsp.buf_attach_client(0, client)
  vim.api.nvim_buf_set_lines(0, 3, 3, false, { "fact { no Lump }" })
  wait_for_errors(1)
  vim.api.nvim_buf_set_lines(0, 3, 4, false, {})
  wait_for_errors(0)

  local column = vim.fn.getline(2):find("Lamp }")
  local here = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 1, character = column } }
  assert(ask("textDocument/hover", here).contents.value:find("type: `Lamp`"))
  assert(ask("textDocument/definition", here)[1].range.start.line == 0)
  assert(#ask("textDocument/references", vim.tbl_extend("keep", here, { context = { includeDeclaration = true } })) >= 2)
  assert(#ask("textDocument/documentSymbol", here) == 3)
  assert(#vim.tbl_filter(function(item) return item.label == "lit" end, ask("textDocument/completion", here)) == 1)
  assert(ask("workspace/executeCommand", ask("textDocument/codeLens", here)[1].command).verdict == "sat")
  vim.bo.modified = false
end
vim.cmd("qall!")
