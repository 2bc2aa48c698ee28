<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/denoise">
    <file>model.json</file>
  </gresource>
</gresources>
