<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/vast/cl">
    <file>prelude.cl</file>
    <file>access.cl</file>
    <file>functions.cl</file>
    <file>special.cl</file>
    <file>workarounds.cl</file>
    <file>arithmetic.cl</file>
    <file>grid.cl</file>
    <file>procedures.cl</file>
    <file>matrices.cl</file>
    <file>fourier.cl</file>
    <file>filters.cl</file>
    <file>selection.cl</file>
    <file>groups.cl</file>
    <file>notes.cuh</file>
    <file>opencl.cuh</file>
    <file>vast.h</file>
  </gresource>
</gresources>
