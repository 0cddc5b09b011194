# rpmbuild -tb mpiacct-VERSION.tar.gz
# Other MPI libraries: --define 'mpicc PATH,...'
%{!?mpicc: %global mpicc %{_libdir}/openmpi/bin/mpicc,%{_libdir}/mpich/bin/mpicc}

# Slurm loads a plugin only of its own release.
%global slurm_release %(sed -n 's/^.define SLURM_VERSION_NUMBER 0x\\(..\\)\\(..\\).*/0x\\1 0x\\2/p' /usr/include/slurm/slurm_version.h | xargs printf %%d.%%02d)
%global needs_slurm Requires: (slurm >= %{slurm_release} with slurm < %{slurm_release}.999)

# mpiacct-admin check loads the plugin without Slurm, so it must bind lazily.
%undefine _hardened_build
# Link-time optimisation is untried.
%global _lto_cflags %{nil}
# No other package links to these.
%global __provides_exclude_from ^%{_libdir}/(mpiacct|slurm)/

Name:           mpiacct
Version:        0.1.0
Release:        1%{?dist}
Summary:        MPI time and traffic in Slurm accounting
# The source states no licence.
License:        LicenseRef-Not-Stated
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc make gawk /usr/bin/protoc-c systemd-rpm-macros
BuildRequires:  slurm-devel openmpi-devel mpich-devel
BuildRequires:  pkgconfig(glib-2.0) pkgconfig(json-c) pkgconfig(libevent_core)
BuildRequires:  pkgconfig(libmariadb) pkgconfig(libmd) pkgconfig(libprotobuf-c) pkgconfig(libzstd)
BuildRequires:  pkgconfig(munge) pkgconfig(pmix) pkgconfig(sqlite3)

%description
mpiacct makes MPI time and traffic part of Slurm accounting, with no
recompiling of programs.

%package client
Summary:        Commands and counting library of mpiacct
Recommends:     munge

%description client
The commands that show the records, mpiacct-admin, and the library that counts
in MPI programs. With mpiacct-run it works without Slurm.

%package node
Summary:        Plugin of mpiacct for compute and login nodes
Requires:       %{name}-client = %{version}-%{release} munge
%needs_slurm

%description node
The SPANK plugin that provides --mpi-volume, and the timer that delivers spooled
records. It takes effect once plugstack.conf includes it.

%package collector
Summary:        Collector of mpiacct
Requires:       %{name}-client = %{version}-%{release} munge
Requires(post): /usr/bin/systemd-sysusers
%needs_slurm

%description collector
mpiacctd, which stores the records of the nodes, answers the commands, and
writes each job's summary to slurmdbd.

%package devel
Summary:        Interface of mpiacct for programs

%description devel
The C header and the Fortran module with which a program reads its own counters
and marks regions.

%prep
%setup -q

%build
%configure --with-mpi=%{mpicc}
%make_build

%install
%make_install
rm -f %{buildroot}%{_libdir}/slurm/*.la
# rpm strips only what is executable.
find %{buildroot}%{_libdir}/mpiacct -name '*.so' -exec chmod 755 {} +

%post node
%{?systemd_post:%systemd_post mpiacct-flush.timer}

%preun node
%{?systemd_preun:%systemd_preun mpiacct-flush.timer}

%post collector
systemd-sysusers mpiacct.conf
%{?systemd_post:%systemd_post mpiacctd.service}

%preun collector
%{?systemd_preun:%systemd_preun mpiacctd.service}

%postun collector
%{?systemd_postun_with_restart:%systemd_postun_with_restart mpiacctd.service}

%files client
%doc README.md CHANGELOG.md docs
%{_bindir}/mpiacct
%{_bindir}/mpiacct-*
%{_sbindir}/mpiacct-admin
%{_libdir}/mpiacct
%dir %{_libexecdir}/mpiacct
%{_libexecdir}/mpiacct/describe-mpi
%{_datadir}/bash-completion/completions/*
%dir %{_datadir}/mpiacct
%{_datadir}/mpiacct/mpiacct.conf
%{_mandir}/man[15]/*
%{_mandir}/man8/mpiacct-admin.8*

%files node
%{_libdir}/slurm/spank_mpiacct.so
%{_datadir}/mpiacct/plugstack.conf
%{_prefix}/lib/systemd/system/mpiacct-flush.*

%files collector
%{_sbindir}/mpiacctd
%{_libexecdir}/mpiacct/mpiacct-slurm
%{_prefix}/lib/systemd/system/mpiacctd.service
%{_prefix}/lib/sysusers.d/mpiacct.conf
%{_mandir}/man8/mpiacctd.8*

%files devel
%doc examples
%{_includedir}/*
%{_libdir}/pkgconfig/mpiacct.pc
