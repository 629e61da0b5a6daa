#include "runtime/io/staged_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "warplog/errors.hpp"

namespace warplog::runtime {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPrivate = 0600;

template <typename Action>
void writing(const fs::path& file, const Action& action) {
  try {
    action();
  } catch (const std::system_error& cause) {
    throw OutputError(fmt::format("cannot write {}: {}", file.string(), cause.code().message()));
  }
}

/// What a name leads to.
struct Target {
  fs::path path;
  bool is_replaceable = false;
  std::optional<int> descriptor;  ///< If it is one of this process's.
};

/// Errors are left to the opening of the file, which reports the same cause.
Target follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::weakly_canonical(fs::absolute(path, ignored).parent_path(), ignored);
    // A link there stands for a file that is open, which may have no name.
    if (folder.native().starts_with("/proc/") && folder.filename() == "fd") {
      const std::string name = path.filename();
      int number = -1;
      const bool is_own =
          folder.native().starts_with((fs::weakly_canonical("/proc/self", ignored) / "").native()) &&
          std::from_chars(name.data(), name.data() + name.size(), number).ptr == name.data() + name.size();
      return {path, false, is_own ? std::optional(number) : std::nullopt};
    }
    if (!fs::is_symlink(path, ignored)) return {path, !fs::exists(path, ignored) || fs::is_regular_file(path, ignored)};
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return {path};
}

/// Opening its name again would start at another offset, and fails for a socket.
int take_over(int descriptor) {
  if ((checked(fcntl(descriptor, F_GETFL)) & O_ACCMODE) == O_RDONLY)
    throw std::system_error(EBADF, std::generic_category());
  // Buffered output is flushed first, to keep the order.
  std::cout.flush();
  std::clog.flush();
  static_cast<void>(std::fflush(stdout));
  return descriptor;
}

/// Access control lists are among them. Returns whether all were copied.
bool copy_extended_attributes(const fs::path& from, int to) {
  // The folder's default list may let in people whom the earlier file kept out.
  fremovexattr(to, "system.posix_acl_access");
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t size = listxattr(from.c_str(), names.data(), names.size());
  bool has_all = true;
  for (const char* name = names.data(); name - names.data() < size; name += std::strlen(name) + 1) {
    const ssize_t length = getxattr(from.c_str(), name, value.data(), value.size());
    has_all = length >= 0 && fsetxattr(to, name, value.data(), length, 0) == 0 && has_all;
  }
  return has_all;
}

bool is_writable(const fs::path& file) { return faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) == 0; }

}  // namespace

void StagedFile::check_writable(const fs::path& target) {
  // Opening a pipe would wait for its reader, and closing it would end that.
  std::error_code ignored;
  if (!fs::is_other(target, ignored) || follow_links(target).descriptor) const StagedFile trial(target, false);
}

StagedFile::StagedFile(const fs::path& target, bool compress, Publishing publishing)
    : may_copy_(publishing == Publishing::KeepsIdentity) {
  const Target found = follow_links(target);
  target_ = found.is_replaceable ? found.path : target;
  writing(target_, [&] {
    if (found.is_replaceable) {
      stage();
    } else if (!found.descriptor) {
      file_ = Descriptor(open(target_.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    }
    writer_.emplace(found.descriptor ? take_over(*found.descriptor) : file_.number(), compress);
  });
}

void StagedFile::stage() {
  // The temporary file lies beside the target, because a rename cannot leave its file system.
  const fs::path folder = target_.parent_path();
  struct stat earlier{};
  if (stat(target_.c_str(), &earlier) != 0) {
    if (errno != ENOENT) checked(-1);
    return create_temporary(folder, DEFFILEMODE);
  }
  const bool can_copy = may_copy_ && is_writable(target_);
  if (!is_writable(folder / ".") && can_copy) {
    copies_ = true;
    return create_temporary(fs::temp_directory_path(), kPrivate);
  }
  create_temporary(folder, kPrivate);
  if (earlier.st_nlink > 1 && can_copy) {
    copies_ = true;
    return;
  }
  const bool has_group = fchown(file_.number(), -1, earlier.st_gid) == 0;
  const bool has_owner = fchown(file_.number(), earlier.st_uid, -1) == 0;
  const bool has_attributes = copy_extended_attributes(target_, file_.number());
  copies_ = !(has_group && has_owner && has_attributes) && can_copy;
  // Another group must not get the rights of the earlier one. A file system without modes refuses this, harmlessly.
  fchmod(file_.number(), copies_ ? kPrivate : earlier.st_mode & (has_group ? ALLPERMS : S_IRWXU | S_IRWXO));
}

void StagedFile::create_temporary(const fs::path& folder, unsigned mode) {
  // A process id is not unique among containers or machines that share a folder.
  std::random_device random;
  fs::path path = folder / fmt::format(".warplog-{:08x}{:08x}{:08x}.tmp", random(), random(), random());
  const auto whole = PendingChange::guard();
  file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  temporary_.path = std::move(path);
}

void StagedFile::write(std::string_view bytes) {
  writing(target_, [&] { writer_.value().write(bytes); });
}

void StagedFile::close() {
  writing(target_, [&] {
    writer_.value().finish();
    writer_.reset();
    if (!may_copy_ && !temporary_.path.empty()) checked(fsync(file_.number()));
    file_.close();
    if (!copies_) return;
    const auto size = static_cast<off_t>(fs::file_size(temporary_.path));
    const Descriptor earlier(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
    if (fallocate(earlier.number(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT))
      checked(-1);
  });
}

void StagedFile::publish() {
  const auto whole = PendingChange::guard();
  if (temporary_.path.empty()) return;
  writing(target_, [&] {
    if (!copies_ && rename(temporary_.path.c_str(), target_.c_str()) == 0) return temporary_.path.clear();
    // A file that is mounted by itself, as into a container, cannot be renamed over.
    if (!copies_ && (errno != EBUSY || !may_copy_)) checked(-1);
    copy_into_target();
  });
}

void StagedFile::copy_into_target() {
  const Descriptor from(open(temporary_.path.c_str(), O_RDONLY | O_CLOEXEC));
  Descriptor to(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
  try {
    ByteWriter writer(to.number(), false);
    std::string block(std::size_t{1} << 18, '\0');
    off_t size = 0;
    while (const long count = checked(read(from.number(), block.data(), block.size()))) {
      writer.write(std::string_view(block).substr(0, count));
      size += count;
    }
    checked(ftruncate(to.number(), size));
    to.close();
  } catch (const std::system_error& cause) {
    throw OutputError(fmt::format("cannot write {}: {}; it is damaged, and its new content is in {}", target_.string(),
                                  cause.code().message(), std::exchange(temporary_.path, {}).string()));
  }
  temporary_.remove();
}

StagedFile::Temporary::~Temporary() { remove(); }

void StagedFile::Temporary::remove() {
  const auto whole = PendingChange::guard();
  if (!path.empty()) unlink(path.c_str());
  path.clear();
}

}  // namespace warplog::runtime
