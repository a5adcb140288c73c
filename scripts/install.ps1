# Install Hindmark for good, then run `hindmark setup` with any arguments given.
# It is scripts/install for Windows PowerShell 5.1 and PowerShell 7.
$root = Split-Path $PSScriptRoot

function Stop-Install($cause) {
    [Console]::Error.WriteLine("error: $cause")
    exit 1
}

function Find-Program($name) {
    Get-Command $name -CommandType Application -ErrorAction Ignore |
        Select-Object -First 1 -ExpandProperty Source
}

function Find-Python {
    $names = if ($env:PYTHON) { $env:PYTHON } else { 'py', 'python3', 'python' }
    foreach ($name in $names) {
        $program = Find-Program $name
        if (-not $program) { continue }
        # Windows has a `python` that only opens its shop.
        $found = & $program (Join-Path $PSScriptRoot 'check_python.py') 2>$null
        if ($LASTEXITCODE -eq 0) { return $found }
    }
    Stop-Install "Hindmark needs Python 3.11 or later, with FTS5 in its SQLite; set PYTHON to one (tried: $names)"
}

# A missing uv is installed through pip, inside this checkout.
function Find-Uv($python) {
    $folder = Join-Path $root '.tools/uv'
    $places = 'uv', "$folder/bin/uv.exe", "$folder/bin/uv"
    if (-not ($places | Where-Object { Find-Program $_ })) {
        [Console]::Error.WriteLine('Getting uv...')
        $wanted = (Select-String -LiteralPath "$root/constraints.txt" -Pattern '^uv==\S+').Matches[0].Value
        & $python -m pip install --quiet --upgrade --target $folder $wanted | Out-Host
        if ($LASTEXITCODE) { Stop-Install 'pip could not install uv; install pip or uv first' }
    }
    $places | ForEach-Object { Find-Program $_ } | Select-Object -First 1
}

$python = Find-Python
$uv = Find-Uv $python
# Without bytecode, each hook would compile its modules wherever it cannot cache them.
& $uv tool install --directory $root --quiet --force --reinstall-package hindmark --compile-bytecode `
    --python $python --constraints constraints.txt .
if ($LASTEXITCODE) {
    Stop-Install 'uv could not install Hindmark. Windows replaces no running program, so close your agents first'
}
$bin = [IO.Path]::GetFullPath((& $uv tool dir --bin))
[Console]::Error.WriteLine("Installed hindmark in $bin")
if ($env:PATH.Split([IO.Path]::PathSeparator) -notcontains $bin) {
    [Console]::Error.WriteLine('Add that folder to your PATH to use the command. The hooks work without it.')
}
& (Join-Path $bin 'hindmark') setup @args
exit $LASTEXITCODE
