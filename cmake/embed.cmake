# Writes FILES to OUTPUT as the rows of a C++ table of names and texts.
set(rows "")
foreach(name IN LISTS FILES)
  file(READ ${name} text)
  string(APPEND rows "{\"${name}\", R\"fumo_template(${text})fumo_template\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
