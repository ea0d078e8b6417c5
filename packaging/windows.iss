; Inno Setup's recipe for the Windows installer. build.py passes Version, Name, App and Cuda.
[Setup]
AppId=org.labcoder.labcoder
AppName=labcoder
AppVersion={#Version}
; For this user alone, so that it needs no administrator.
PrivilegesRequired=lowest
DefaultDirName={autopf}\labcoder
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
OutputBaseFilename={#Name}
UninstallDisplayIcon={app}\labcoder.exe
ChangesAssociations=yes
WizardStyle=modern
; CUDA's libraries may not fit into one file.
DiskSpanning={#Cuda}

[InstallDelete]
; An older version's libraries must not mix with this one's. Studies are not kept here.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#App}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\labcoder"; Filename: "{app}\labcoder.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.labpacket"; ValueType: string; ValueData: "labcoder.packet"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\labcoder.packet"; ValueType: string; ValueData: "labcoder packet"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\labcoder.packet\shell\open\command"; ValueType: string; ValueData: """{app}\labcoder.exe"" ""%1"""

[Run]
Filename: "{app}\labcoder.exe"; Description: "Open labcoder"; Flags: postinstall nowait skipifsilent
