# Adapts a header's comments as Doxygen reads them.

# A plain comment before the first #include or namespace describes the file.
1,/^(#include|namespace)/{
  \,^//( |$),{
    s,^//,///,
    x
    /^$/i /// \\file
    s/.*/seen/
    x
  }
}

# The first word of a sentence, such as "In", is not the class of that name.
\|///|s,(///<? |\. )([A-Z][a-z]+ ),\1%\2,g
