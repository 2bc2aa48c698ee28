<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/algo">
    <file>twice.cl</file>
    <file>twice.cu</file>
  </gresource>
</gresources>
