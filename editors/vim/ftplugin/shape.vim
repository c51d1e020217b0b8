" Comments in .shape files, and :make to check one.
if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=s1:/*,mb:*,ex:*/,:///,://
setlocal commentstring=//\ %s
setlocal makeprg=shapec\ check\ %:S
setlocal errorformat=%f:%l:%c:\ %t%*[a-z]:\ %m,%-G%.%#

let b:undo_ftplugin = 'setlocal comments< commentstring< makeprg< errorformat<'
