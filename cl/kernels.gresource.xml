<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/vast/cl">
    <file>prelude.cl</file>
    <file>access.cl</file>
    <file>angles.cl</file>
    <file>arithmetic.cl</file>
    <file>grid.cl</file>
    <file>vast.h</file>
  </gresource>
</gresources>
