<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-labcoder-packet">
    <comment>labcoder packet</comment>
    <glob pattern="*.labpacket"/>
  </mime-type>
</mime-info>
