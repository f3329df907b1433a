; build.py gives VERSION, OUTPUT, and the folder STAGE with Python, the icon and the texts.
Unicode true
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name dtviz
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\dtviz"

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\dtviz"
!define FILE_TYPE "Software\Classes\dtviz.project"
!define RUNTIME "$INSTDIR\dtviz-runtime" ; the only folder that is ever removed whole
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

!include MUI2.nsh
!define MUI_ICON "${STAGE}/dtviz.ico"
!define MUI_UNICON "${STAGE}/dtviz.ico"
!define MUI_FINISHPAGE_RUN "${RUNTIME}\pythonw.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m dtviz.desktop"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
!include /CHARSET=UTF8 "${STAGE}/texts.nsh"

!macro RemoveRuntime
  IfFileExists "${RUNTIME}\pythonw.exe" 0 +2
    ExecWait '"${RUNTIME}\pythonw.exe" -m dtviz.desktop --quit'
  RMDir /r "${RUNTIME}"
!macroend

Section
  !insertmacro RemoveRuntime
  SetOutPath "${RUNTIME}"
  SetDetailsPrint textonly
  File /r "${STAGE}/python/*"
  File "${STAGE}/dtviz.ico"
  SetDetailsPrint both
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\Uninstall dtviz.exe"
  CreateShortcut "$SMPROGRAMS\dtviz.lnk" "${RUNTIME}\pythonw.exe" "-m dtviz.desktop" "${RUNTIME}\dtviz.ico"

  WriteRegStr HKCU "${ENTRY}" DisplayName dtviz
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${RUNTIME}\dtviz.ico"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall dtviz.exe"'
  WriteRegStr HKCU "Software\Classes\.dtviz" "" dtviz.project
  WriteRegStr HKCU "${FILE_TYPE}" "" "$(file_type)"
  WriteRegStr HKCU "${FILE_TYPE}\DefaultIcon" "" "${RUNTIME}\dtviz.ico"
  WriteRegStr HKCU "${FILE_TYPE}\shell\open\command" "" '"${RUNTIME}\pythonw.exe" -m dtviz.desktop "%1"'
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; file types have changed

  ; If this fails, the app compiles in the background. The log would garble Chinese in UTF-8.
  DetailPrint "$(compiling)"
  nsExec::ExecToLog '"${RUNTIME}\python.exe" -m dtviz compile --lang en'
  Pop $0
SectionEnd

Section Uninstall
  !insertmacro RemoveRuntime
  Delete "$SMPROGRAMS\dtviz.lnk"
  Delete "$INSTDIR\Uninstall dtviz.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${ENTRY}"
  DeleteRegKey HKCU "${FILE_TYPE}"
  DeleteRegKey HKCU "Software\Classes\.dtviz"
  MessageBox MB_YESNO|MB_ICONQUESTION|MB_DEFBUTTON2 "$(remove_work)" /SD IDNO IDNO +2
    RMDir /r "$LOCALAPPDATA\dtviz"
SectionEnd
