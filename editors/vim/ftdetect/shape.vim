autocmd BufNewFile,BufRead *.shape setfiletype shape
